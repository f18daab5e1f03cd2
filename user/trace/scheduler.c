#include "trace/scheduler.h"

#include <bpf/bpf.h>
#include <errno.h>

/* By pidfd, which means the same process in every PID namespace. Returns 0 or an errno. */
static int seed_threads(const struct kernel *kernel, const struct process *process)
{
	union bpf_iter_link_info scope = { .task.pid_fd = (uint32_t)process_pidfd(process) };
	char nothing;

	return kernel_iterate_tasks(kernel, "why_seed", scope, &nothing, 1) < 0 ? errno : 0;
}

bool scheduler_follow(const struct kernel *kernel, struct target_slot *slot,
		      const struct instance *instance, struct target_slot *sibling,
		      struct error *err)
{
	const struct process *process = instance->process;
	const uint32_t zero = 0;

	if (instance->clocks.begin_ns_at)
		(sibling ? sibling : slot)->clocks = instance->clocks;
	slot->why_owner = sibling ? sibling->why_owner : slot->id;
	if (sibling)
		return true;
	bpf_map_update_elem(kernel_map_fd(kernel, "seeding"), &zero, &slot->id, BPF_ANY);

	int error = seed_threads(kernel, process);

	if (error && process_exited(process))
		return fail(err, "the process exited during the attach");
	return !error ||
	       fail(err, "cannot follow its threads: %s; --no-why does without", g_strerror(error));
}
