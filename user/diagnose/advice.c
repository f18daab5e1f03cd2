#include "diagnose/advice.h"

#include "base/clock.h"
#include "model/why.h"

#include <inttypes.h>
#include <string.h>

/* The top cause must be at least this long, and a third of the time stopped. */
#define WORTH_FIXING_NS (10 * NS_PER_MS)

static char *on_quota(const struct long_wait *wait, struct maybe gc_threads)
{
	if (!wait->cgroup || !wait->period_us.value)
		return NULL;

	double cpus = (double)wait->quota_us.value / (double)wait->period_us.value;

	if (gc_threads.value > 1 && (double)gc_threads.value > cpus)
		return g_strdup_printf("%" PRIu64
				       " GC threads share a quota of %.3g CPUs in cgroup "
				       "%s; raise the quota or use fewer GC threads",
				       gc_threads.value, cpus, wait->cgroup);
	return g_strdup_printf("cgroup %s runs out of its quota of %.3g CPUs; raise the quota",
			       wait->cgroup, cpus);
}

static char *on_neighbour(const struct long_wait *wait)
{
	if (!wait->cpu_holder)
		return NULL;
	if (wait->cpu_holder_is_own)
		return g_strdup_printf("the program's own threads, such as \"%s\", compete for its "
				       "CPUs; give it more CPUs or run fewer threads",
				       wait->cpu_holder);
	return g_strdup_printf("other commands, such as \"%s\", hold its CPUs; move them, or give "
			       "it CPUs of its own or a higher CPU weight",
			       wait->cpu_holder);
}

static char *on_file(const struct long_wait *wait, bool disk)
{
	if (!wait->file || !wait->syscall || (!strstr(wait->syscall, "write") && !disk))
		return NULL;
	return g_strdup_printf("pauses wait in %s on %s; if that is a log, write it asynchronously "
			       "or %s",
			       wait->syscall, wait->file,
			       disk ? "move it to a faster disk or tmpfs"
				    : "have its reader keep up");
}

static char *on_fault(const struct long_wait *wait)
{
	if (!wait->file)
		return NULL;
	if (strstr(wait->file, "/hsperfdata_"))
		return g_strdup_printf(
			"pauses wait for the pages of %s; put that directory on tmpfs "
			"or use -XX:+PerfDisableSharedMem",
			wait->file);
	return g_strdup_printf(
		"pauses wait for the pages of the mapped file %s; keep it in memory, "
		"or read and write it with system calls",
		wait->file);
}

char *advice_for(const struct why *why, struct maybe gc_threads)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];

	if (!why_rank(why, ranked) ||
	    why->ns[ranked[0]].value < MAX(WORTH_FIXING_NS, why_total_ns(why) / 3))
		return NULL;
	if (ranked[0] == GCTRACE_DELAY_STOLEN)
		return g_strdup(
			"the hypervisor takes this machine's CPUs away; move to a less busy "
			"host or to dedicated CPUs");

	const struct long_wait *wait = why_wait(why, ranked[0]);

	if (!wait)
		return NULL;
	switch (ranked[0]) {
	case GCTRACE_DELAY_THROTTLED:
		return on_quota(wait, gc_threads);
	case GCTRACE_DELAY_RUNQUEUE:
		return on_neighbour(wait);
	case GCTRACE_DELAY_IO:
	case GCTRACE_DELAY_BLOCKED:
		return on_file(wait, ranked[0] == GCTRACE_DELAY_IO);
	case GCTRACE_DELAY_FAULT:
		return on_fault(wait);
	case GCTRACE_DELAY_LATE_THREAD:
		return g_strdup_printf(
			"thread \"%s\" runs on after a pause is asked for; look in it "
			"for a long loop or copy with no safepoint poll",
			wait->thread ? wait->thread : "?");
	case GCTRACE_DELAY_STOPPED:
		return g_strdup("something stops the process; look for SIGSTOP, a debugger or a "
				"cgroup freezer");
	default:
		return NULL;
	}
}
