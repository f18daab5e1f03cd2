# The tests of `gctrace info` watch its system calls.
TEST_DEBS += strace
