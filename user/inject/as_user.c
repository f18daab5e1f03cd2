/*
 * The kernel keeps ids for each thread. A thread of its own takes the user's and then ends, so
 * there is no way back that could fail or lose a capability. Its real and saved ids stay, so the
 * user cannot signal or trace it.
 */
#include "inject/as_user.h"

#include "base/thread.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

struct call {
	const struct process_status *owner;
	bool (*action)(void *data);
	void *data;
	bool succeeded;
	int cause;
};

/* By system calls, since libc's functions would change every thread. */
static bool take_ids(const struct process_status *owner)
{
	return (getgroups(0, NULL) == 0 || syscall(SYS_setgroups, 0, NULL) == 0) &&
	       syscall(SYS_setresgid, -1, owner->gid, -1) == 0 &&
	       syscall(SYS_setresuid, -1, owner->uid, -1) == 0;
}

static gpointer run(gpointer data)
{
	struct call *call = data;

	call->succeeded = take_ids(call->owner) && call->action(call->data);
	call->cause = errno;
	return NULL;
}

bool as_user(const struct process_status *owner, bool (*action)(void *data), void *data)
{
	struct call call = { .owner = owner, .action = action, .data = data };

	g_thread_join(thread_start("gctrace-user", run, &call));
	errno = call.cause;
	return call.succeeded;
}
