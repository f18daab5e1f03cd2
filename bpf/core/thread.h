/* Another thread of the current process, found by the id that the process knows it by. */
#ifndef GCTRACE_BPF_CORE_THREAD_H
#define GCTRACE_BPF_CORE_THREAD_H

#include "abi/why.h"
#include "core/base.h"

struct named_thread {
	char name[THREAD_NAME_SIZE]; /* padded with NULs */
	__u64 kernel_tid;	     /* as from bpf_get_current_pid_tgid() */
};

/* `tid` is in the process's own PID namespace. Returns whether it has such a thread. */
int thread_find(__u32 tid, struct named_thread *out);

#endif
