#include "arch/syscalls.h"

#include <glib.h>
#include <sys/syscall.h>

/* clang-format off */
#define ON_FILE(name) { SYS_##name, #name, true }
#define OTHER(name) { SYS_##name, #name, false }
/* clang-format on */

static const struct syscall syscalls[] = {
	ON_FILE(write),
	ON_FILE(writev),
	ON_FILE(pwrite64),
	ON_FILE(read),
	ON_FILE(readv),
	ON_FILE(pread64),
	ON_FILE(fsync),
	ON_FILE(fdatasync),
	ON_FILE(ftruncate),
	ON_FILE(fallocate),
	ON_FILE(sendto),
	ON_FILE(sendmsg),
	ON_FILE(recvfrom),
	ON_FILE(recvmsg),
	ON_FILE(flock),
	ON_FILE(fcntl),
	ON_FILE(lseek),
	ON_FILE(ioctl),
	OTHER(close),
	OTHER(openat),
	OTHER(unlinkat),
	OTHER(renameat),
	OTHER(mmap),
	OTHER(munmap),
	OTHER(mprotect),
	OTHER(madvise),
	OTHER(msync),
	OTHER(brk),
	OTHER(clone),
	OTHER(clone3),
	OTHER(futex),
	OTHER(membarrier),
	OTHER(nanosleep),
	OTHER(ppoll),
	OTHER(clock_nanosleep),
	OTHER(pselect6),
	OTHER(epoll_pwait),
	OTHER(wait4),
#ifdef SYS_poll /* only older CPUs have these */
	OTHER(rename),
	OTHER(unlink),
	OTHER(poll),
	OTHER(epoll_wait),
#endif
};

const struct syscall *syscall_numbered(int number)
{
	for (size_t i = 0; i < G_N_ELEMENTS(syscalls); i++)
		if (syscalls[i].number == number)
			return &syscalls[i];
	return NULL;
}
