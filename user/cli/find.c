#include "cli/find.h"

#include "clock.h"

#define STARTING_FOR_AT_MOST_NS (5 * NS_PER_S)
#define LOOK_EVERY_US 20000

static GPtrArray *find_ready(struct process *process, struct error *err)
{
	uint64_t deadline_ns = monotonic_ns() + STARTING_FOR_AT_MOST_NS;

	for (;; g_usleep(LOOK_EVERY_US)) {
		g_autoptr(GPtrArray) ready = instances_new();
		enum presence presence = instances_find(process, ready, err);

		if (process_exited(process)) {
			fail(err, "the process has exited");
			return NULL;
		}
		if (presence != RUNTIME_STARTING || monotonic_ns() > deadline_ns)
			return ready->len ? g_steal_pointer(&ready) : NULL;
	}
}

static bool find_in_process(pid_t pid, const struct trace_options *options, GPtrArray *found,
			    struct error *err)
{
	g_autoptr(process_t) process = process_open(pid, err);
	g_autoptr(GPtrArray) ready = process ? find_ready(process, err) : NULL;
	guint before = found->len;

	while (ready && ready->len) {
		g_autoptr(instance_t) instance = g_ptr_array_steal_index(ready, 0);

		if (instance_plan(instance, options, err))
			g_ptr_array_add(found, g_steal_pointer(&instance));
		else if (ready->len || found->len > before)
			say("pid %d: %s is left out: %s", pid, instance->runtime->name, err->text);
	}
	return found->len > before || fail_in(err, "pid %d", pid);
}

bool find_planned(const GArray *pids, const struct trace_options *options, GPtrArray *found,
		  struct error *err)
{
	for (guint i = 0; i < pids->len; i++)
		if (!find_in_process(g_array_index(pids, pid_t, i), options, found, err))
			return false;
	return true;
}
