#include "trace/scheduler.h"

#include "trace/tasks.h"

#include <bpf/bpf.h>
#include <errno.h>

static ssize_t iterate_threads(const struct kernel *kernel, const char *program,
			       const struct process *process, void *out, size_t size)
{
	return tasks_visit(kernel, program, EVERY_THREAD, process, out, size);
}

/* Returns 0 or an errno. */
static int seed_threads(const struct kernel *kernel, const struct process *process)
{
	char nothing;

	return iterate_threads(kernel, "why_seed", process, &nothing, 1) < 0 ? errno : 0;
}

bool scheduler_follow(const struct kernel *kernel, struct target_slot *slot,
		      const struct instance *instance, struct target_slot *sibling,
		      struct error *err)
{
	const struct process *process = instance->process;
	const uint32_t zero = 0;

	if (instance->clocks.begin_ns_at)
		(sibling ? sibling : slot)->clocks = instance->clocks;
	if (instance->runtime->waits)
		(sibling ? sibling : slot)->runtime_waits = *instance->runtime->waits;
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

void scheduler_count_sleeps(const struct kernel *kernel, const struct process *process)
{
	char nothing;

	iterate_threads(kernel, "why_still_asleep", process, &nothing, 1);
}

static bool set_query(const struct kernel *kernel, const struct open_pause_query *query)
{
	const uint32_t zero = 0;

	return bpf_map_update_elem(kernel_map_fd(kernel, "pause_query"), &zero, query, BPF_ANY) ==
	       0;
}

void scheduler_adopt(const struct kernel *kernel, const struct process *process,
		     const struct open_pause_query *query)
{
	char nothing;

	if (query->coordinator[0] && set_query(kernel, query))
		iterate_threads(kernel, "why_adopt", process, &nothing, 1);
}

bool scheduler_explain(const struct kernel *kernel, const struct process *process,
		       const struct open_pause_query *query, struct explanation *out)
{
	return set_query(kernel, query) &&
	       iterate_threads(kernel, "why_preview", process, out, sizeof(*out)) == sizeof(*out);
}
