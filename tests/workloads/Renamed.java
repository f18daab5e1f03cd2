import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Loads a copy of a class under names that javac would refuse, but a JVM accepts. */
final class Renamed extends ClassLoader {
    /** Commands carry a name as its UTF-16 units in hexadecimal, to be safe from any locale. */
    static String fromHex(String hex) {
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < hex.length(); i += 4) {
            name.append((char) Integer.parseInt(hex.substring(i, i + 4), 16));
        }
        return name.toString();
    }

    /** An instance of the copy, in which the method "placeholder" is renamed too. */
    static Runnable copy(Class<? extends Runnable> original, String className, String methodName)
            throws IOException, ReflectiveOperationException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (InputStream input = original.getResourceAsStream(original.getName() + ".class")) {
            for (int next; (next = input.read()) >= 0; ) {
                file.write(next);
            }
        }
        byte[] bytes = file.toString("ISO-8859-1")
                .replace(constant(original.getName()), constant(className.replace('.', '/')))
                .replace(constant("placeholder"), constant(methodName))
                .getBytes(StandardCharsets.ISO_8859_1);
        Class<?> copy = new Renamed().defineClass(null, bytes, 0, bytes.length);
        return (Runnable) copy.getConstructor().newInstance();
    }

    private static String constant(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new DataOutputStream(bytes).writeUTF(text);
        return bytes.toString("ISO-8859-1");
    }
}
