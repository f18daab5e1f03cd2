"""allow_calls.py CALL,CALL... COMMAND...: runs it so that other system calls fail with EPERM."""

import ctypes
import errno
import os
import sys

SCMP_ACT_ERRNO = 0x00050000
SCMP_ACT_ALLOW = 0x7FFF0000


def allow_only(names: list[str]) -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(SCMP_ACT_ERRNO | errno.EPERM))
    for name in names:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        # The others are calls of other architectures.
        if number >= 0:
            seccomp.seccomp_rule_add(rules, SCMP_ACT_ALLOW, number, 0)
    if seccomp.seccomp_load(rules) != 0:
        sys.exit("cannot load the filter of system calls")


if __name__ == "__main__":
    allow_only(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
