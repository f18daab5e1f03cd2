#include "session/selection.h"

#include "base/privileges.h"
#include "process/scan.h"

#include <unistd.h>

GPtrArray *selection_open_processes(const GArray *pids, struct error *err)
{
	g_autoptr(GPtrArray) processes =
		g_ptr_array_new_with_free_func((GDestroyNotify)process_unref);

	for (guint i = 0; i < pids->len; i++) {
		struct process *process = process_open(g_array_index(pids, pid_t, i), err);

		if (!process) {
			fail_in(err, "pid %d", g_array_index(pids, pid_t, i));
			return NULL;
		}
		g_ptr_array_add(processes, process);
	}
	return g_steal_pointer(&processes);
}

bool selection_can_grow(const struct selection *selection)
{
	return !selection->processes || selection->children;
}

/* A search that can find little or nothing would otherwise look like one on a quiet host. */
static bool check_reach(const struct selection *selection, struct error *err)
{
	const uint64_t for_others = CAPABILITY(SYS_PTRACE) | CAPABILITY(DAC_READ_SEARCH);
	struct error limit;

	if (privileges_lacking(CAPABILITY(CHECKPOINT_RESTORE)))
		return privileges_fail(err, "open the mapped files of any process",
				       CAPABILITY(CHECKPOINT_RESTORE));
	if (selection->children)
		return true;
	if (privileges_lacking(for_others)) {
		privileges_fail(&limit, "trace other users' processes", for_others);
		say("%s", limit.text);
	}
	if (getpid() == 1)
		say("this container has a PID namespace of its own, and no process outside it can "
		    "be traced; give it the host's (--pid=host, hostPID: true)");
	return true;
}

struct follower *selection_follow(const struct selection *selection, const struct tracer *tracer,
				  struct follower_sink sink, struct error *err)
{
	if (!check_reach(selection, err))
		return NULL;

	enum follow_mode mode = selection->cgroup ? FOLLOW_CGROUP : FOLLOW_ALL;
	struct follower *follower =
		follower_new(tracer, selection->children ? FOLLOW_DESCENDANTS : mode, sink, err);

	if (follower && selection->cgroup)
		follower_choose_cgroup(follower, selection->cgroup);
	for (guint i = 0; follower && selection->children && i < selection->processes->len; i++)
		if (!follower_choose_process(follower, selection->processes->pdata[i], err))
			g_clear_pointer(&follower, follower_free);
	return follower;
}

GArray *selection_list(const struct selection *selection, struct follower *follower)
{
	if (selection->children)
		return follower_list(follower);
	if (selection->cgroup) {
		follower_choose_cgroup(follower, selection->cgroup);
		return scan_cgroup(selection->cgroup);
	}
	if (!selection->processes)
		return process_list();

	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	for (guint i = 0; i < selection->processes->len; i++) {
		pid_t pid = process_pid(selection->processes->pdata[i]);

		if (!process_exited(selection->processes->pdata[i]))
			g_array_append_val(pids, pid);
	}
	return pids;
}

bool selection_has_lost(const struct selection *selection, pid_t pid)
{
	for (guint i = 0; !selection_can_grow(selection) && i < selection->processes->len; i++)
		if (process_pid(selection->processes->pdata[i]) == pid)
			return process_exited(selection->processes->pdata[i]);
	return false;
}
