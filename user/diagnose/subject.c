#include "diagnose/subject.h"

#include "model/why.h"

#include <stdlib.h>
#include <string.h>

static const struct long_wait no_wait;

/* JDK 8 gives the version of its VM, such as 25.432-b06, which later ones do not have. */
static unsigned int jdk_of(const char *version)
{
	if (!version)
		return 0;
	if (g_str_has_prefix(version, "1.8") || g_pattern_match_simple("25.*-b??", version))
		return 8;
	return (unsigned int)strtoul(version, NULL, 10);
}

struct subject subject_of(const struct description *about, const struct record *summary,
			  const struct totals *totals)
{
	struct subject subject = {
		.pid = summary->pid.value,
		.about = about,
		.summary = &summary->summary,
		.profile = profile_of(about),
		.totals = totals->of,
		.since_ns = excess(summary->time_ns.value, totals->of[TOTAL_TRACED].ns),
	};

	if (subject.profile->family == FAMILY_HOTSPOT)
		subject.jdk = jdk_of(about->version);
	subject.unclaimed_ns = own_part(&subject, totals->of[TOTAL_GC_PAUSES]).ns;
	return subject;
}

bool uses(const struct subject *subject, const char *collector)
{
	return subject->profile->family == FAMILY_HOTSPOT &&
	       !g_strcmp0(subject->about->collector, collector);
}

bool is_concurrent(const struct subject *subject)
{
	return uses(subject, "ZGC") || uses(subject, "Shenandoah") ||
	       subject->profile->family == FAMILY_GO;
}

double share_of_time(const struct subject *subject, uint64_t ns)
{
	return ratio(ns, subject->totals[TOTAL_TRACED].ns);
}

enum severity severity_in(const struct subject *subject, struct cost cost, double felt_share)
{
	return severity_for(cost, subject->totals[TOTAL_TRACED].ns, felt_share);
}

enum severity severity_of_cycles(const struct subject *subject, struct cost cycles)
{
	return share_of_time(subject, cycles.ns) >= NEEDLESS_CYCLES_SHARE &&
			       cycles.count >= RECURRING && cycles.ns >= NS_PER_S
		       ? SEVERITY_WARNING
		       : SEVERITY_NONE;
}

struct cost own_part(const struct subject *subject, struct cost in_pauses)
{
	const struct cost *totals = subject->totals;
	uint64_t all_ns = 0, own_ns = totals[TOTAL_CAUSE + GCTRACE_DELAY_RUNNING].ns +
				      totals[TOTAL_CAUSE + GCTRACE_DELAY_UNEXPLAINED].ns;

	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		all_ns += totals[TOTAL_CAUSE + cause].ns;
	for (unsigned int work = 0; work < GCTRACE_KERNEL_OTHER; work++)
		own_ns = excess(own_ns, totals[TOTAL_KERNEL + work].ns);
	in_pauses = cost_within(in_pauses, totals[TOTAL_PAUSES].ns);
	return all_ns ? cost_times(in_pauses, ratio(own_ns, all_ns)) : in_pauses;
}

struct cost cost_of_cause(const struct subject *subject, enum total cause)
{
	const struct cost *totals = subject->totals;
	struct cost cost = totals[cause];
	uint64_t cycles_ns = excess(totals[TOTAL_GC_PAUSES].ns, totals[TOTAL_COLLECTIONS].ns);
	double share = ratio(totals[cause + 1].count, totals[TOTAL_CYCLES].count);

	cost.ns += cost_times((struct cost){ .ns = cycles_ns }, share).ns;
	cost.count = MAX(cost.count, totals[cause + 1].count);
	return own_part(subject, cost);
}

struct cost stall_cost(const struct subject *subject, enum total kind)
{
	const struct cost *totals = subject->totals;
	struct cost cost = totals[kind];
	uint64_t wall_ns = totals[TOTAL_ANY_STALLED].ns ?: totals[TOTAL_TRACED].ns;
	uint64_t machine_ns = 0;

	cost.ns = MIN(cost.ns, MAX(wall_ns, cost.longest_ns));
	for (unsigned int delay = 0; delay < GCTRACE_PROCESS_DELAY_COUNT; delay++)
		machine_ns += totals[TOTAL_DELAY + delay].ns;
	/* A collector that has been held up needs a while to catch up. */
	if (ratio(excess(cost.ns, machine_ns), cost.ns) < GOOD_PART)
		return (struct cost){ .count = cost.count };
	return cost_within(cost, cost.ns - machine_ns);
}

enum severity severity_in_pauses(const struct subject *subject, struct cost cost, double felt_share)
{
	const struct cost *pauses = &subject->totals[TOTAL_PAUSES];
	struct cost once = { cost.longest_ns, 1, cost.longest_ns };

	if (ratio(cost.ns, pauses->ns) >= GOOD_PART ||
	    share_of_time(subject, cost.ns) >= OVERHEAD_SHARE)
		return severity_in(subject, cost, felt_share);
	if (ratio(cost.longest_ns, pauses->longest_ns) >= GOOD_PART)
		return severity_in(subject, once, 1);
	return SEVERITY_NONE;
}

const struct long_wait *wait_in_pauses(const struct subject *subject, enum gctrace_delay cause)
{
	const struct long_wait *ended = why_wait(&subject->summary->why, cause) ?: &no_wait;
	const struct long_wait *open =
		why_wait(&subject->summary->current_pause.why, cause) ?: &no_wait;

	return open->duration_ns.value > ended->duration_ns.value ? open : ended;
}

const struct long_wait *wait_at_any_time(const struct subject *subject,
					 enum gctrace_process_delay kind)
{
	const struct delay *delay = delay_of(subject->summary, kind);

	return delay ? &delay->longest : &no_wait;
}

bool slept_in(const struct long_wait *wait, const char *part)
{
	for (size_t i = 0; i < wait->kernel_stack.count; i++)
		if (strstr(wait->kernel_stack.items[i], part))
			return true;
	return false;
}
