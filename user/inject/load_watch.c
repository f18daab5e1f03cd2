#include "inject/load_watch.h"

#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

/* Each costs two stops. Loading takes about ten for a library, and a JVM is there within 300. */
#define MAX_WATCHED_SYSCALLS 2000

void load_watch_start(struct load_watch *watch)
{
	*watch = (struct load_watch){ .syscalls_left = MAX_WATCHED_SYSCALLS };
}

bool load_watch_active(const struct load_watch *watch)
{
	return watch->syscalls_left > 0;
}

static void enter_call(struct load_watch *watch, const struct __ptrace_syscall_info *info)
{
	__uint64_t protection = info->entry.args[2], flags = info->entry.args[3];

	if (info->entry.nr == SYS_mmap && (protection & PROT_EXEC) && !(flags & MAP_ANONYMOUS))
		watch->call = CALL_MAPS_CODE;
	/* PROT_NONE is for the gap between two segments, while a library is half mapped. */
	else if (info->entry.nr == SYS_mprotect && protection != PROT_NONE)
		watch->call = CALL_SEALS;
	else
		watch->call = CALL_OTHER;
}

static bool leave_call(struct load_watch *watch, bool succeeded)
{
	watch->syscalls_left--;
	if (watch->call == CALL_MAPS_CODE && succeeded)
		watch->new_code = true;
	if (watch->call != CALL_SEALS || !watch->new_code)
		return false;
	watch->new_code = false;
	return true;
}

bool load_watch_syscall(struct load_watch *watch, pid_t tid)
{
	struct __ptrace_syscall_info info = { 0 };

	if (ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof(info), &info) < 0)
		*watch = (struct load_watch){ 0 };
	else if (info.op == PTRACE_SYSCALL_INFO_ENTRY)
		enter_call(watch, &info);
	else if (info.op == PTRACE_SYSCALL_INFO_EXIT)
		return leave_call(watch, !info.exit.is_error);
	return false;
}
