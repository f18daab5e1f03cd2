#include "diagnose/rules/rules.h"
#include "model/histogram.h"

#include <string.h>

/* Polls are that far apart in any program. */
#define NORMAL_ARRIVAL_NS (10 * NS_PER_MS)
/*
 * A reference is also copied or marked, which is timed elsewhere and takes about five times as
 * long. So with their processing at this part of the pauses, references account for over half.
 */
#define REFERENCES_PART 0.1
/* With no references to speak of, their processing still takes some tens of microseconds. */
#define MANY_REFERENCES_NS (500 * NS_PER_US)

void thread_is_late(const struct subject *subject, struct draft *draft)
{
	struct cost cost = subject->totals[TOTAL_CAUSE + GCTRACE_DELAY_LATE_THREAD];
	const char *thread = wait_in_pauses(subject, GCTRACE_DELAY_LATE_THREAD)->thread;
	double felt_share = cost.longest_ns < NORMAL_ARRIVAL_NS ? EVERYDAY_SHARE : AVOIDABLE_SHARE;

	if (!draft_holds(draft, severity_in_pauses(subject, cost, felt_share), cost.ns,
			 "One thread keeps the others waiting for a pause to begin"))
		return;
	sentence(draft->evidence,
		 "The other threads stood still for %s while one ran on, at worst for %s.",
		 PART_OF_TIME(subject, cost.ns), TIME(cost.longest_ns));
	if (thread) {
		sentence(draft->evidence, "That was thread \"%s\".", thread);
		sentence(draft->remedy, "Look in thread \"%s\"", thread);
	} else {
		sentence(draft->remedy, "Look");
	}
	if (subject->profile->family == FAMILY_GO) {
		sentence(draft->remedy,
			 "for a very large copy or allocation, or a loop that cannot "
			 "be preempted, as with GODEBUG=asyncpreemptoff=1.");
		return;
	}
	if (subject->profile->family == FAMILY_DOTNET) {
		sentence(draft->remedy,
			 "for a long native call that is marked [SuppressGCTransition], or a "
			 "very large array copy or allocation.");
		return;
	}
	sentence(draft->remedy, "for a long loop, or a very large array copy or allocation, with "
				"no safepoint poll in it.");
	if (flag_is_off(subject, "UseCountedLoopSafepoints"))
		sentence(draft->remedy, "-XX:+UseCountedLoopSafepoints adds a poll to int loops.");
}

/* A phase is to blame only if it is that part of the collector's work. It is `least` or worse. */
static bool phase_holds(const struct subject *subject, struct draft *draft, enum total phase,
			double part, enum severity least, const char *title)
{
	const struct cost *all = &subject->totals[phase], *gc = &subject->totals[TOTAL_GC_PAUSES];
	struct cost cost = cost_within(own_part(subject, *all), subject->unclaimed_ns);
	enum severity severity = MAX(severity_in(subject, cost, EVERYDAY_SHARE), least);

	if (ratio(all->ns, gc->ns) < part || !draft_holds(draft, severity, cost.ns, title))
		return false;
	draft->claimed_ns = cost.ns;
	sentence(draft->evidence, "It took %s, which is %s of the GC pauses, and at worst %s.",
		 PART_OF_TIME(subject, all->ns), PERCENT(MIN(ratio(all->ns, gc->ns), 1)),
		 TIME(all->longest_ns));
	return true;
}

/* The name of the longest step of reference processing, or "". */
static const char *slowest_references(const struct summary *summary)
{
	for (size_t i = 0; i < summary->histograms.count; i++) {
		const struct histogram *phase = &summary->histograms.items[i];

		if (histogram_is(phase, HISTOGRAM_PHASE) && !phase->concurrent && phase->label &&
		    (g_str_has_suffix(phase->label, "Reference") ||
		     g_str_has_prefix(phase->label, "Notify ") ||
		     g_str_has_prefix(phase->label, "Reconsider ")))
			return phase->label;
	}
	return "";
}

void references_are_slow(const struct subject *subject, struct draft *draft)
{
	const struct cost *gc = &subject->totals[TOTAL_GC_PAUSES];
	const char *step = slowest_references(subject->summary);
	enum severity overhead = severity_of_overhead(subject);
	bool explains_overhead =
		overhead >= SEVERITY_WARNING &&
		ratio(subject->totals[TOTAL_REFERENCES].ns, gc->count) >= MANY_REFERENCES_NS;

	if (!phase_holds(subject, draft, TOTAL_REFERENCES, REFERENCES_PART,
			 explains_overhead ? overhead : SEVERITY_NONE,
			 "Reference processing makes pauses long"))
		return;
	if (*step)
		sentence(draft->evidence, "Its longest step is \"%s\".", step);
	if (explains_overhead) {
		draft->claimed_ns = subject->unclaimed_ns;
		sentence(draft->evidence,
			 "Each reference is also copied or marked, and in all GC stopped the "
			 "program for %s.",
			 PART_OF_TIME(subject, gc->ns));
	}
	if (strstr(step, "Final") || strstr(step, "finalizable"))
		sentence(draft->remedy, "Make fewer objects that have a finalize() method.");
	else if (strstr(step, "Phantom"))
		sentence(draft->remedy, "Make fewer phantom references, as Cleaners and direct "
					"buffers do.");
	else
		sentence(draft->remedy, "Make fewer weak and soft references, as WeakHashMap, "
					"ThreadLocal and some caches do.");
	if (flag_is_off(subject, "ParallelRefProcEnabled") &&
	    subject->about->gc_threads.value > 1 && !uses(subject, "Serial"))
		sentence(draft->remedy,
			 "-XX:+ParallelRefProcEnabled shares the work among the %" PRIu64
			 " GC threads.",
			 subject->about->gc_threads.value);
}

void string_table_is_slow(const struct subject *subject, struct draft *draft)
{
	if (uses(subject, "Serial") || uses(subject, "CMS"))
		sentence(draft->unchecked, "this collector does not time it in young collections");
	if (!phase_holds(subject, draft, TOTAL_STRINGS, GOOD_PART, SEVERITY_NONE,
			 "The string table makes pauses long"))
		return;
	if (uses(subject, "Parallel") && subject->jdk > 11)
		sentence(draft->evidence, "That is the time of all weak roots, which Parallel does "
					  "not tell apart; JNI weak references are in it too.");
	sentence(draft->remedy,
		 "Every collection visits each interned string. Call String.intern() "
		 "less, or keep such strings in a map of the program's own.");
	if (flag_is_off(subject, "UseStringDeduplication") &&
	    (uses(subject, "G1") || subject->jdk >= 18))
		sentence(draft->remedy,
			 "-XX:+UseStringDeduplication then saves much of the same memory.");
}

static const struct count_row *last_to_leave(const struct summary *summary)
{
	for (size_t i = 0; i < summary->counts[COUNT_GC_REQUESTERS].count; i++)
		if (!g_strcmp0(summary->counts[COUNT_GC_REQUESTERS].items[i].cause,
			       "GCLocker Initiated GC"))
			return &summary->counts[COUNT_GC_REQUESTERS].items[i];
	return NULL;
}

void critical_regions_block_gc(const struct subject *subject, struct draft *draft)
{
	const struct cost *all = &subject->totals[TOTAL_JNI_STALLS];
	const struct count_row *holder = last_to_leave(subject->summary);
	struct cost cost = stall_cost(subject, TOTAL_JNI_STALLS);

	if (!draft_holds(draft, severity_in(subject, cost, AVOIDABLE_SHARE), cost.ns,
			 "JNI critical regions hold collections up"))
		return;
	sentence(draft->evidence, "Threads waited on the GC locker for %s, at worst for %s.",
		 PART_OF_TIME(subject, cost.ns), TIME(all->longest_ns));
	add_threads(subject, draft->evidence, "Held up:", COUNT_STALLED, "JNI Critical Stall");
	add_threads(subject, draft->evidence, "In critical regions:", COUNT_CRITICAL, NULL);
	sentence(draft->remedy,
		 "Give native code, such as Deflater and Inflater, smaller arrays at "
		 "a time, or direct buffers.");
	if (uses(subject, "G1"))
		sentence(draft->remedy, "From JDK 22 on, G1 does not wait for such regions.");
	else if (subject->jdk >= 22)
		sentence(draft->remedy, "G1 does not wait for such regions: -XX:+UseG1GC.");
	if (!holder || !holder->thread)
		return;
	sentence(draft->evidence, "Thread \"%s\" was the last to leave one %s.", holder->thread,
		 COUNTED(holder->count.value, "time"));
	add_stack(subject, draft, holder);
}
