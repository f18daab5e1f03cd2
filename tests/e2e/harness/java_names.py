"""Class and method names that a JVM accepts and an output must survive."""

# Each is a class and a method.
ESCAPES = ("evil.\x1b]0\x07Class", 'say"\\\n\r\x1b\u202e\x9b%s%n')
UNICODE = ("größe.名前", "test\U0001f600\U00020000")
# The JVM's own encoding of these is no UTF-8.
UNENCODABLE = ("Nul\0Class", "half\ud800pair")
LONG = ("p." + "C" * 3000, "m" * 3000)


def command(names: tuple[str, str]) -> str:
    """What makes the Compiled and Chain workloads run a method of these names."""
    return " ".join(["named", *(name.encode("utf-16-be", "surrogatepass").hex() for name in names)])


def assert_harmless(text: str) -> None:
    """Bytes that are no UTF-8 arrive as surrogates, which are not printable either."""
    assert all(line.isprintable() for line in text.split("\n"))
