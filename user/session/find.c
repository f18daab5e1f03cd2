#include "session/find.h"

#include "base/clock.h"
#include "runtime/hotspot/agent_load.h"

#define STARTING_FOR_AT_MOST_NS (5 * NS_PER_S)
#define LOOK_EVERY_US 20000

GPtrArray *find_ready(pid_t pid, struct error *err)
{
	g_autoptr(process_t) process = process_open(pid, err);
	uint64_t deadline_ns = monotonic_ns() + STARTING_FOR_AT_MOST_NS;

	if (!process)
		return NULL;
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

static bool load_agent(const GPtrArray *ready, const struct trace_options *options,
		       struct error *err)
{
	struct instance *host = agent_host(ready, err);

	if (!host)
		return false;
	/* It never unloads, so it is not loaded for nothing. */
	if (options->pauses_only && instance_plan(host, options, NULL)) {
		say("pid %d: its pauses can be traced as it is, so nothing is loaded",
		    process_pid(host->process));
		return true;
	}
	return agent_start(host, err);
}

static bool find_in_process(pid_t pid, const struct trace_options *options, GPtrArray *found,
			    struct error *err)
{
	g_autoptr(GPtrArray) ready = find_ready(pid, err);
	guint before = found->len;

	if (ready && options->agent && !load_agent(ready, options, err))
		return fail_in(err, "pid %d", pid);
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
