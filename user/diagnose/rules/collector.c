#include "diagnose/rules/rules.h"

/* Go plans for a quarter of the CPUs to mark, and for no assists. A tenth more is far behind. */
#define PACED_SHARE 0.1
/* The collector's own pauses may be longer than an avoidable delay: a full one often is. */
#define LONG_GC_PAUSE_NS NS_PER_S
/* A start, or a short script, spends more of its time in GC than it will later. */
#define LEAST_OVERHEAD_NS (500 * NS_PER_MS)

static void describe_headroom(const struct subject *subject, struct draft *draft)
{
	const struct cost *totals = subject->totals;
	uint64_t live = live_set_bytes(subject), limit = heap_limit_bytes(subject);
	const struct maybe *figures = subject->summary->figures;
	double rate =
		ratio(figures[FIGURE_ALLOCATED_BYTES].value, figures[FIGURE_ALLOCATION_NS].value);

	if (totals[TOTAL_CYCLES].count)
		sentence(draft->evidence, "%s ran for %s.",
			 COUNTED(totals[TOTAL_CYCLES].count, "concurrent cycle"),
			 TIME(totals[TOTAL_CYCLES].ns));
	if (live)
		sentence(draft->evidence, "The live set is %s%s%s.", BYTES(live),
			 limit ? " of " : "", limit ? BYTES(limit) : "");
	if (rate > 0)
		sentence(draft->evidence, "The program allocates %s/s.",
			 BYTES((uint64_t)MIN(rate * NS_PER_S, 0x1p62)));
}

/* Go collects at its limit or when the heap has grown by GOGC percent, whichever comes first. */
static void advise_on_go(const struct subject *subject, struct draft *draft)
{
	const struct flag *gogc = flag_named(subject, "GOGC");
	uint64_t percent = gogc->name ? MIN(gogc->value.value, G_MAXINT32) : 100;
	uint64_t limit = heap_limit_bytes(subject);
	double live = (double)live_set_bytes(subject), goal = live * (1 + (double)percent / 100);
	uint64_t wanted = MAX(4 * percent, 100);

	if (limit && (goal >= (double)limit || (gogc->name && !gogc->value.known)))
		advise_larger_heap(subject, draft);
	else if (memory_bytes(subject) &&
		 live * (1 + (double)wanted / 100) > (double)largest_heap_bytes(subject))
		sentence(draft->remedy,
			 "A larger heap would not fit in its %s of memory. Add some, "
			 "and then raise GOGC.",
			 BYTES(memory_bytes(subject)));
	else if (limit || !memory_cgroup(subject))
		sentence(draft->remedy, "Collect less often, in more memory: GOGC=%" PRIu64 ".",
			 wanted);
	else
		sentence(draft->remedy,
			 "Collect less often, in more memory: GOGC=%" PRIu64
			 ", with GOMEMLIMIT=%" PRIu64 "MiB to stay within cgroup %s.",
			 wanted, largest_heap_bytes(subject) / MIB, memory_cgroup(subject));
	sentence(draft->remedy, "Or allocate less.");
}

static void advise_on_concurrent(const struct subject *subject, struct draft *draft)
{
	const struct limits *limits = &subject->about->limits;
	uint64_t threads = flag_named(subject, "ConcGCThreads")->value.value;
	uint64_t cpus = subject->about->machine.cpus.value;

	if (subject->profile->family == FAMILY_GO) {
		advise_on_go(subject, draft);
		return;
	}
	if (limits->cpu_period_us.value)
		cpus = MIN(cpus, limits->cpu_quota_us.value / limits->cpu_period_us.value);
	advise_larger_heap(subject, draft);
	if (flag_is_off(subject, "ZGenerational") && uses(subject, "ZGC"))
		sentence(draft->remedy, "With -XX:+ZGenerational, ZGC keeps up with far more.");
	/* The program needs the other half of the CPUs. */
	if (threads && threads <= cpus / 4)
		sentence(draft->remedy,
			 "More threads finish a cycle sooner: -XX:ConcGCThreads=%" PRIu64 ".",
			 2 * threads);
	sentence(draft->remedy, "Or allocate less.");
}

void allocations_stall(const struct subject *subject, struct draft *draft)
{
	const struct cost *all = &subject->totals[TOTAL_ALLOCATION_STALLS];
	/* Shenandoah finishes a cycle that it has lost in a pause, which the stalls span. */
	struct cost lost =
		uses(subject, "Shenandoah") ? subject->totals[TOTAL_FULL] : (struct cost){ 0 };
	struct cost cost =
		cost_greater(stall_cost(subject, TOTAL_ALLOCATION_STALLS), own_part(subject, lost));
	enum severity severity = severity_in(subject, cost, AVOIDABLE_SHARE);

	if (!draft_holds(draft, MAX(severity, cost.ns ? SEVERITY_INFO : SEVERITY_NONE), cost.ns,
			 "Threads wait for the collector to free memory"))
		return;
	draft->claimed_ns = own_part(subject, lost).ns;
	if (all->count)
		sentence(draft->evidence, "%s held threads up for %s in %s, at worst for %s.",
			 COUNTED(all->count, "allocation stall"), TIME(all->ns),
			 TIME(subject->totals[TOTAL_TRACED].ns), TIME(all->longest_ns));
	if (lost.count)
		sentence(draft->evidence, "%s stopped the program for %s.",
			 COUNTED(lost.count, "degenerated or full collection"), TIME(lost.ns));
	add_threads(subject, draft->evidence, "Held up:", COUNT_STALLED,
		    uses(subject, "ZGC") ? "Allocation Stall" : "Allocation Failure");
	describe_headroom(subject, draft);
	advise_on_concurrent(subject, draft);
	advise_on_allocations(subject, draft, 0);
}

/* A sum over many threads is weighed against all the time that the process had a CPU. */
static struct cost for_one_thread(const struct subject *subject, struct cost cost)
{
	uint64_t traced_ns = subject->totals[TOTAL_TRACED].ns;

	return cost_times(cost, ratio(traced_ns, MAX(traced_ns, subject->totals[TOTAL_CPU].ns)));
}

void allocations_are_paced(const struct subject *subject, struct draft *draft)
{
	const struct cost *all = &subject->totals[TOTAL_PACING];
	struct cost cost = stall_cost(subject, TOTAL_PACING);
	struct cost weighed = cost_within(cost, for_one_thread(subject, *all).ns);
	bool is_go = subject->profile->family == FAMILY_GO;

	/* Go gives one sum for each cycle, which no single goroutine waited for. */
	if (is_go)
		weighed.longest_ns = 0;
	if (!draft_holds(draft, severity_in(subject, weighed, PACED_SHARE), cost.ns,
			 is_go ? "Goroutines do the collector's work in place of their own"
			       : "The collector slows allocating threads down"))
		return;
	sentence(draft->evidence, "%s for %s in %s.",
		 is_go ? "Goroutines assisted with marking" : "Threads were paced", TIME(all->ns),
		 TIME(subject->totals[TOTAL_TRACED].ns));
	if (is_go)
		sentence(draft->evidence, "That leaves out their waits, which Go does not count.");
	if (!subject->totals[TOTAL_CPU].ns)
		sentence(draft->evidence, "The process's CPU time is not known, and with many busy "
					  "threads this sum would matter less.");
	add_threads(subject, draft->evidence, "Held up:", COUNT_STALLED, "Pacing");
	describe_headroom(subject, draft);
	advise_on_concurrent(subject, draft);
	advise_on_allocations(subject, draft, 0);
}

static void advise_on_jvm(const struct subject *subject, struct draft *draft, bool pauses_are_long)
{
	const struct flag *young = flag_named(subject, "MaxNewSize");
	uint64_t limit = heap_limit_bytes(subject), live = live_set_bytes(subject);
	uint64_t initial = flag_named(subject, "InitialHeapSize")->value.value;
	uint64_t wanted = MIN(excess(limit, 2 * live), limit / 2);

	if (pauses_are_long && !uses(subject, "G1")) {
		sentence(draft->remedy,
			 "This collector stops the program for a whole full "
			 "collection. -XX:+UseG1GC does most of that work beside it.");
	} else if (pauses_are_long && !subject->totals[TOTAL_FULL].count) {
		sentence(draft->remedy,
			 "gctrace --phases shows where they go. Keep fewer new objects "
			 "alive at a time%s.",
			 subject->jdk >= 17 ? ", or move to -XX:+UseZGC" : "");
		return;
	}
	if (young->chosen && young->value.value <= wanted / 2)
		sentence(draft->remedy,
			 "Enlarge the young generation, which has %s: -Xmn%" PRIu64 "m.",
			 SIZE(young->value), wanted / MIB);
	else
		advise_larger_heap(subject, draft);
	/* Serial enlarges its young generation only in a full collection. */
	if (uses(subject, "Serial") && !young->chosen && initial && initial <= limit / 2)
		sentence(draft->remedy, "Set -Xms as high, since it started with only %s.",
			 BYTES(initial));
	sentence(draft->remedy, "Or allocate less.");
}

static void advise_on_overhead(const struct subject *subject, struct draft *draft,
			       bool pauses_are_long)
{
	const struct cost *totals = subject->totals;

	if (is_concurrent(subject))
		advise_on_concurrent(subject, draft);
	else if (subject->profile->family == FAMILY_HOTSPOT)
		advise_on_jvm(subject, draft, pauses_are_long);
	/* V8 collects its old generation the more often, the nearer that is to its limit. */
	else if (subject->profile->heap_option && heap_limit_bytes(subject) &&
		 totals[TOTAL_FULL].ns > totals[TOTAL_GC_PAUSES].ns / 2 &&
		 live_set_bytes(subject) > heap_limit_bytes(subject) / 4)
		advise_larger_heap(subject, draft);
	else
		sentence(draft->remedy, "%s", subject->profile->to_collect_less);
	if (!subject->profile->explicit_causes && subject->profile->explicit_call)
		sentence(draft->remedy, "Remove any calls of %s.", subject->profile->explicit_call);
}

static struct cost overhead_of(const struct subject *subject)
{
	return cost_within(own_part(subject, subject->totals[TOTAL_GC_PAUSES]),
			   subject->unclaimed_ns);
}

enum severity severity_of_overhead(const struct subject *subject)
{
	struct cost cost = overhead_of(subject);
	/* Each worker of Node.js has pauses of its own. */
	struct cost weighed =
		subject->profile->family == FAMILY_NODE ? for_one_thread(subject, cost) : cost;

	weighed.longest_ns = cost.longest_ns >= LONG_GC_PAUSE_NS ? cost.longest_ns : 0;

	enum severity severity = severity_in(subject, weighed, OVERHEAD_SHARE);

	return cost.ns < LEAST_OVERHEAD_NS ? MIN(severity, SEVERITY_INFO) : severity;
}

void gc_takes_too_long(const struct subject *subject, struct draft *draft)
{
	const struct cost *all = &subject->totals[TOTAL_GC_PAUSES];
	struct cost cost = overhead_of(subject);
	bool pauses_are_long = cost.longest_ns >= LONG_GC_PAUSE_NS;

	if (!draft_holds(draft, severity_of_overhead(subject), cost.ns,
			 pauses_are_long ? "GC pauses are long" : "GC takes much of the time"))
		return;
	sentence(draft->evidence, "%s for GC stopped the program for %s, at worst for %s.",
		 COUNTED(all->count, "pause"), PART_OF_TIME(subject, all->ns),
		 TIME(all->longest_ns));
	if (cost.ns < all->ns / 10 * 9)
		sentence(draft->evidence, "%s of that is the collector's ordinary work.",
			 TIME(cost.ns));
	if (subject->totals[TOTAL_FULL].count)
		sentence(draft->evidence, "%s took %s.",
			 COUNTED(subject->totals[TOTAL_FULL].count, "full collection"),
			 TIME(subject->totals[TOTAL_FULL].ns));
	describe_headroom(subject, draft);
	advise_on_overhead(subject, draft, pauses_are_long);
	advise_on_allocations(subject, draft, 0);
}
