#include "diagnose/rules/rules.h"

#include <math.h>

/* Cycles that run for a quarter of the time are a good part of what uses a quota up. */
#define BUSY_CYCLES_SHARE 0.25

static void describe_parts(const struct subject *subject, struct draft *draft, const char *what,
			   struct cost all, struct cost in_pauses)
{
	sentence(draft->evidence, "%s for %s: %s in pauses, and %s outside them.", what,
		 PART_OF_TIME(subject, all.ns), TIME(in_pauses.ns), TIME(all.ns - in_pauses.ns));
}

/* The quota of the longest wait, or else the one that the process had at the attach. */
static struct limits quota_of(const struct subject *subject)
{
	const struct long_wait *wait = wait_in_pauses(subject, GCTRACE_DELAY_THROTTLED);

	if (!wait->period_us.value)
		wait = wait_at_any_time(subject, GCTRACE_PROCESS_THROTTLED);
	if (!wait->period_us.value)
		return subject->about->limits;
	return (struct limits){ wait->cgroup, wait->quota_us, .cpu_period_us = wait->period_us };
}

static void advise_on_quota(const struct subject *subject, struct draft *draft,
			    const struct limits *quota, bool cycles_are_busy)
{
	double cpus = ratio(quota->cpu_quota_us.value, quota->cpu_period_us.value);
	uint64_t whole = (uint64_t)CLAMP(ceil(cpus), 1, G_MAXINT32);
	uint64_t threads = gc_threads(subject);
	uint64_t concurrent = flag_named(subject, "ConcGCThreads")->value.value;
	const struct flag *procs = flag_named(subject, "GOMAXPROCS");

	if (threads > whole && subject->profile->threads_option && !uses(subject, "Serial") &&
	    !is_concurrent(subject))
		sentence(
			draft->remedy,
			"%" PRIu64 " GC threads share a quota of %.3g CPUs in cgroup %s; raise the "
			"quota or use fewer GC threads: %s.",
			threads, cpus, quota->cpu_cgroup, THREADS_SETTING(subject->profile, whole));
	else
		sentence(draft->remedy, "Raise or remove the quota of %.3g CPUs in cgroup %s.",
			 cpus, quota->cpu_cgroup);
	if (cycles_are_busy && concurrent > (whole + 1) / 2)
		sentence(draft->remedy,
			 "Leave the program more of it: -XX:ConcGCThreads=%" PRIu64 ".",
			 (whole + 1) / 2);
	if (subject->profile->family == FAMILY_GO &&
	    (procs->value.value ?: subject->about->machine.cpus.value) > whole)
		sentence(draft->remedy,
			 "With GOMAXPROCS=%" PRIu64 ", Go does not use it up in bursts.", whole);
}

void quota_throttles(const struct subject *subject, struct draft *draft)
{
	const struct cost *cycles = &subject->totals[TOTAL_CYCLES];
	struct cost in_pauses = subject->totals[TOTAL_CAUSE + GCTRACE_DELAY_THROTTLED];
	struct cost all =
		cost_greater(in_pauses, subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_THROTTLED]);
	bool cycles_are_busy = share_of_time(subject, cycles->ns) >= BUSY_CYCLES_SHARE;
	struct limits quota = quota_of(subject);

	if (!draft_holds(draft,
			 MAX(severity_in_pauses(subject, in_pauses, AVOIDABLE_SHARE),
			     severity_in(subject, all, EVERYDAY_SHARE)),
			 all.ns, "The process runs out of its CPU quota"))
		return;
	if (delay_of(subject->summary, GCTRACE_PROCESS_THROTTLED))
		describe_parts(subject, draft, "The kernel throttled it", all, in_pauses);
	else
		sentence(draft->evidence, "The kernel throttled its pauses for %s.",
			 PART_OF_TIME(subject, all.ns));
	if (cycles_are_busy)
		sentence(draft->evidence,
			 "Concurrent GC draws on the same quota, and its cycles ran for %s.",
			 TIME(cycles->ns));
	if (subject->profile->family == FAMILY_DOTNET &&
	    !g_strcmp0(subject->about->collector, "server"))
		sentence(draft->evidence, "Server GC has %s, each with a thread of its own.",
			 COUNTED(gc_threads(subject), "heap"));
	if (!quota.cpu_cgroup || !quota.cpu_period_us.value) {
		sentence(draft->remedy, "Raise or remove the CPU quota of its cgroup.");
		return;
	}
	sentence(draft->evidence, "Cgroup %s allows %s of CPU time in each %s.", quota.cpu_cgroup,
		 TIME(quota.cpu_quota_us.value * NS_PER_US),
		 TIME(quota.cpu_period_us.value * NS_PER_US));
	advise_on_quota(subject, draft, &quota, cycles_are_busy);
}

/* The first holder on the side that held the CPUs for longer: its own threads, or others. */
static struct cpu_holder main_holder(const struct subject *subject)
{
	const struct why *why = &subject->summary->why;
	const struct long_wait *wait = wait_in_pauses(subject, GCTRACE_DELAY_RUNQUEUE);
	uint64_t held_ns[2] = { 0 };

	for (size_t i = 0; i < why->cpu_holders.count; i++)
		held_ns[why->cpu_holders.items[i].is_own] +=
			why->cpu_holders.items[i].held_ns.value;
	for (size_t i = 0; i < why->cpu_holders.count; i++)
		if (why->cpu_holders.items[i].is_own == (held_ns[true] > held_ns[false]))
			return why->cpu_holders.items[i];
	return (struct cpu_holder){ wait->cpu_holder, .is_own = wait->cpu_holder_is_own };
}

static void advise_on_own_threads(const struct subject *subject, struct draft *draft,
				  const char *name)
{
	uint64_t cpus = subject->about->machine.cpus.value;

	draft->title = "The process's own threads compete for its CPUs";
	sentence(
		draft->remedy,
		"Its own threads, such as \"%s\", hold its CPUs. Give it more CPUs, or run fewer threads",
		name);
	if (cpus && gc_threads(subject) > cpus && subject->profile->threads_option)
		g_string_append_printf(draft->remedy, ": %s",
				       THREADS_SETTING(subject->profile, cpus));
	g_string_append_c(draft->remedy, '.');
}

void others_hold_the_cpu(const struct subject *subject, struct draft *draft)
{
	struct cost cost = subject->totals[TOTAL_CAUSE + GCTRACE_DELAY_RUNQUEUE];
	struct cpu_holder holder = main_holder(subject);
	double part = ratio(cost.ns, subject->totals[TOTAL_PAUSES].ns);
	uint64_t work_ns = own_part(subject, subject->totals[TOTAL_PAUSES]).ns;

	/*
	 * A collector that is busy leaves no CPU idle, so the ordinary work of others falls into
	 * its pauses. Only those who double the pauses are a problem of their own.
	 */
	if (subject->heap_is_thrashing && (holder.is_own || !holder.name || part < 0.5))
		return;
	if (share_of_time(subject, work_ns) >= OVERHEAD_SHARE && work_ns > cost.ns)
		return;
	if (!draft_holds(draft, severity_in_pauses(subject, cost, EVERYDAY_SHARE), cost.ns,
			 "Other processes hold its CPUs during pauses"))
		return;
	sentence(draft->evidence, "Pauses waited for a CPU for %s, which is %s of their length.",
		 PART_OF_TIME(subject, cost.ns), PERCENT(part));
	if (!holder.name) {
		sentence(draft->remedy, "Give it CPUs of its own, or a higher CPU weight.");
		return;
	}
	sentence(draft->evidence, "\"%s\" held the CPU for longest.", holder.name);
	if (holder.is_own)
		advise_on_own_threads(subject, draft, holder.name);
	else if (!g_strcmp0(holder.name, "gctrace"))
		sentence(draft->remedy, "That is gctrace itself, reporting each pause. Run it on "
					"other CPUs, or trace with --summary.");
	else
		sentence(draft->remedy,
			 "Move \"%s\" away, or give this process CPUs of its own or a "
			 "higher CPU weight.",
			 holder.name);
}

void process_is_stopped(const struct subject *subject, struct draft *draft)
{
	struct cost in_pauses = subject->totals[TOTAL_CAUSE + GCTRACE_DELAY_STOPPED];
	struct cost all =
		cost_greater(in_pauses, subject->totals[TOTAL_DELAY + GCTRACE_PROCESS_STOPPED]);
	const struct long_wait *wait = wait_in_pauses(subject, GCTRACE_DELAY_STOPPED);

	if (!draft_holds(draft, severity_in(subject, all, AVOIDABLE_SHARE), all.ns,
			 "Something stops or freezes the process"))
		return;
	if (!wait->kernel_stack.count)
		wait = wait_at_any_time(subject, GCTRACE_PROCESS_STOPPED);
	describe_parts(subject, draft, "It was not allowed to run", all, in_pauses);
	if (slept_in(wait, "do_signal_stop"))
		sentence(
			draft->remedy,
			"Find what sends it SIGSTOP: a script, a limiter such as cpulimit, or a shell's job control.");
	else if (slept_in(wait, "ptrace_stop"))
		sentence(draft->remedy,
			 "Detach the debugger or tracer; TracerPid in /proc/%" PRIu64
			 "/status names it.",
			 subject->pid);
	else if (slept_in(wait, "freezer") || slept_in(wait, "refrigerator"))
		sentence(
			draft->remedy,
			"Find what uses its cgroup's freezer, as docker pause and checkpoints do.");
	else
		sentence(draft->remedy, "Look for SIGSTOP, a debugger or a cgroup freezer.");
}

void hypervisor_steals(const struct subject *subject, struct draft *draft)
{
	struct cost cost = subject->totals[TOTAL_CAUSE + GCTRACE_DELAY_STOLEN];

	if (!draft_holds(draft, severity_in_pauses(subject, cost, EVERYDAY_SHARE), cost.ns,
			 "The hypervisor takes the machine's CPUs away"))
		return;
	sentence(draft->evidence, "Pauses lost %s to steal time, which is %s of their length.",
		 PART_OF_TIME(subject, cost.ns),
		 PERCENT(ratio(cost.ns, subject->totals[TOTAL_PAUSES].ns)));
	sentence(draft->remedy,
		 "Move to a less busy host, or to a virtual machine with dedicated CPUs.");
}
