#include "diagnose/rules/rules.h"

/* With fewer of the collections than this, large objects are not what drives the collector. */
#define HUMONGOUS_PART 0.25
/* G1 needs some dozens of regions to choose from. */
#define LEAST_REGIONS 32

/* The threshold grows after each collection, so a start has a handful. */
#define METADATA_GCS_OF_A_START 10
#define METASPACE_FULL_SHARE 0.9

/* Generations pay off when nearly everything dies young: a few in a hundred survive. */
#define PROMOTED_PART 0.1
/* With a smaller part of the GC time, failures are not why objects are promoted early. */
#define FAILED_PART 0.25

/* An object is humongous from half a region on. 0 if no region that this JVM can have will do. */
static uint64_t region_for(const struct subject *subject, uint64_t object_bytes)
{
	uint64_t largest = MIN(subject->jdk >= 18 ? 512 * MIB : 32 * MIB,
			       heap_limit_bytes(subject) / LEAST_REGIONS);
	uint64_t region = MAX(flag_named(subject, "G1HeapRegionSize")->value.value, MIB);

	if (!object_bytes || region > largest)
		return 0;
	do
		region *= 2;
	while (region <= largest && region / 2 <= object_bytes);
	return region <= largest ? region : 0;
}

static void describe_humongous(const struct subject *subject, struct draft *draft)
{
	__auto_type rows = &subject->summary->counts[COUNT_HUMONGOUS];
	const struct count_row *top = rows->count ? rows->items : &(const struct count_row){ 0 };
	uint64_t mean_bytes = top->bytes.value / MAX(top->count.value, 1);
	uint64_t region = region_for(subject, mean_bytes);
	struct maybe in_use = flag_named(subject, "G1HeapRegionSize")->value;

	if (in_use.known)
		sentence(draft->evidence, "With regions of %s, an object is humongous from %s on.",
			 SIZE(in_use), BYTES(in_use.value / 2));
	if (top->thread)
		sentence(draft->evidence, "Thread \"%s\" started %" PRIu64 " of them%s%s%s.",
			 top->thread, top->count.value, mean_bytes ? ", with objects of " : "",
			 mean_bytes ? BYTES(mean_bytes) : "", mean_bytes ? " on average" : "");
	if (region)
		sentence(draft->remedy,
			 "Make them ordinary objects with -XX:G1HeapRegionSize=%" PRIu64
			 "m, or reuse or split those arrays.",
			 region / MIB);
	else
		sentence(draft->remedy, "Reuse those arrays, or split them into smaller ones.%s",
			 mean_bytes ? " No region that suits this heap is large enough for them."
				    : "");
	if (top->stack.count)
		add_stack(subject, draft, top);
	advise_on_allocations(subject, draft, MAX(in_use.value, MIB) / 2);
}

/* .NET's large object heap is collected only with generation 2, which is the whole heap. */
static void describe_large_objects(const struct subject *subject, struct draft *draft)
{
	__auto_type rows = &subject->summary->counts[COUNT_HUMONGOUS];
	struct maybe in_use = pool_named(subject, GCTRACE_POOL_HUMONGOUS)->after;

	draft->title = "Large objects keep starting collections of the whole heap";
	if (rows->count && rows->items->thread)
		sentence(draft->evidence, "Thread \"%s\" started %" PRIu64 " of them.",
			 rows->items->thread, rows->items->count.value);
	sentence(draft->evidence,
		 "An object of 85,000 bytes or more goes to the large object heap, "
		 "which is collected only with generation 2.");
	if (in_use.known)
		sentence(draft->evidence, "The latest collection left %s there.", SIZE(in_use));
	sentence(draft->remedy,
		 "Reuse large arrays through ArrayPool<T>.Shared, and stream large strings and "
		 "buffers in pieces. Or raise DOTNET_GCLOHThreshold (in bytes, hexadecimal) above "
		 "their size, so that they die in generation 0.");
}

void humongous_objects_start_gcs(const struct subject *subject, struct draft *draft)
{
	const struct cost *totals = subject->totals;
	uint64_t count = totals[TOTAL_HUMONGOUS].count, all = totals[TOTAL_COLLECTIONS].count;
	struct cost cost = cost_of_cause(subject, TOTAL_HUMONGOUS);
	bool is_dotnet = subject->profile->family == FAMILY_DOTNET;

	/* A cycle of G1 is counted by the young collection that starts it. One of .NET has none. */
	if (is_dotnet) {
		count += totals[TOTAL_HUMONGOUS_CYCLES].count;
		all += totals[TOTAL_CYCLES].count;
	}
	if (count < RECURRING)
		return;
	/* The other collections then only finish what those began. */
	draft->has_symptoms = ratio(count, all) >= 2 * HUMONGOUS_PART;
	if (draft->has_symptoms)
		cost.ns = MAX(cost.ns, subject->unclaimed_ns);

	bool drives_gc = ratio(count, all) >= HUMONGOUS_PART;
	enum severity severity =
		severity_in(subject, cost, drives_gc ? AVOIDABLE_SHARE : OVERHEAD_SHARE);

	/* .NET also makes large allocations wait for them. */
	if (is_dotnet)
		severity =
			MAX(severity, severity_of_cycles(subject, totals[TOTAL_HUMONGOUS_CYCLES]));
	if (!draft_holds(draft, MAX(severity, drives_gc ? SEVERITY_INFO : SEVERITY_NONE), cost.ns,
			 "Humongous allocations keep starting collections"))
		return;
	draft->claimed_ns = cost.ns;
	sentence(draft->evidence,
		 "%s allocations started %" PRIu64 " of %s, which stopped the program for %s.",
		 is_dotnet ? "Large" : "Humongous", count, COUNTED(all, "collection"),
		 PART_OF_TIME(subject, cost.ns));
	if (totals[TOTAL_HUMONGOUS_CYCLES].count)
		sentence(draft->evidence, "%s ran for %s.",
			 is_dotnet ? "Those in the background" : "The marking cycles that followed",
			 TIME(totals[TOTAL_HUMONGOUS_CYCLES].ns));
	if (is_dotnet)
		describe_large_objects(subject, draft);
	else
		describe_humongous(subject, draft);
}

/* Twice what is in use, in round figures. */
static uint64_t doubled_mib(uint64_t bytes)
{
	return (bytes / (32 * MIB) + 1) * 64;
}

void metaspace_starts_gcs(const struct subject *subject, struct draft *draft)
{
	const struct memory_pool *pool = pool_named(subject, GCTRACE_POOL_METASPACE);
	struct cost cost = cost_of_cause(subject, TOTAL_METADATA);
	uint64_t limit = flag_named(subject, "MaxMetaspaceSize")->value.value ?: pool->max.value;
	/* The JVM clears soft references for metadata only just before an OutOfMemoryError. */
	bool is_full = subject->totals[TOTAL_METADATA_LAST_RESORT].count ||
		       (cost.count && ratio(pool->after.value, limit) >= METASPACE_FULL_SHARE);
	bool goes_on = cost.count >= METADATA_GCS_OF_A_START;
	enum severity severity =
		severity_in(subject, cost, goes_on ? AVOIDABLE_SHARE : OVERHEAD_SHARE);

	severity = MAX(severity, is_full ? SEVERITY_CRITICAL : goes_on ? SEVERITY_INFO : 0);
	if (!draft_holds(draft, severity, cost.ns,
			 is_full ? "Metaspace is full"
				 : "Class metadata keeps starting collections"))
		return;
	draft->claimed_ns = cost.ns;
	sentence(draft->evidence, "Metaspace started %s, which stopped the program for %s.",
		 COUNTED(cost.count, "collection"), PART_OF_TIME(subject, cost.ns));
	if (pool->after.known)
		sentence(draft->evidence, "The latest collection left %s in it%s%s.",
			 SIZE(pool->after), limit ? ", of a limit of " : "",
			 limit ? BYTES(limit) : "");

	uint64_t threshold = flag_named(subject, "MetaspaceSize")->value.value;
	uint64_t wanted_mib = doubled_mib(MAX(pool->before.value, threshold));

	if (limit && (is_full || wanted_mib > limit / MIB))
		sentence(draft->remedy, "Raise the limit: -XX:MaxMetaspaceSize=%" PRIu64 "m.",
			 MAX(wanted_mib, doubled_mib(limit)));
	if (!is_full)
		sentence(draft->remedy,
			 "Let it grow further between collections: -XX:MetaspaceSize=%" PRIu64 "m.",
			 wanted_mib);
	sentence(draft->remedy, "If that goes on after the start, look for code that keeps making "
				"classes or class loaders.");
}

static void advise_room_to_evacuate(const struct subject *subject, struct draft *draft)
{
	const struct flag *reserve = flag_named(subject, "G1ReservePercent");
	const struct flag *young = flag_named(subject, "MaxNewSize");

	if (uses(subject, "G1") && young->chosen)
		sentence(draft->remedy,
			 "Remove the fixed size of the young generation (%s), so that G1 can keep "
			 "room for its survivors.",
			 SIZE(young->value));
	advise_larger_heap(subject, draft);
	if (uses(subject, "G1") && !young->chosen && reserve->value.known &&
	    reserve->value.value <= 20)
		sentence(draft->remedy,
			 "Or keep more of it free: -XX:G1ReservePercent=%" PRIu64 ".",
			 reserve->value.value + 10);
	if (uses(subject, "CMS") && flag_is_off(subject, "UseCMSInitiatingOccupancyOnly") &&
	    !flag_named(subject, "CMSInitiatingOccupancyFraction")->chosen)
		sentence(draft->remedy,
			 "Or start cycles sooner: -XX:+UseCMSInitiatingOccupancyOnly "
			 "-XX:CMSInitiatingOccupancyFraction=60.");
}

void evacuation_fails(const struct subject *subject, struct draft *draft)
{
	const struct cost *failed = &subject->totals[TOTAL_FAILED];
	const struct cost *full = &subject->totals[TOTAL_FULL];
	/* At most one full collection follows each. */
	struct cost after = cost_times(*full, ratio(failed->count, full->count));
	struct cost cost = own_part(subject, cost_sum(*failed, after));

	if (!failed->count)
		return;
	cost = cost_within(cost, subject->unclaimed_ns);
	cost.count = failed->count;
	draft_holds(draft, MAX(severity_in(subject, cost, AVOIDABLE_SHARE), SEVERITY_INFO), cost.ns,
		    "Collections run out of room for their survivors");
	draft->claimed_ns = cost.ns;
	draft->has_symptoms = ratio(cost.ns, subject->unclaimed_ns) >= FAILED_PART;
	sentence(draft->evidence, "%s ended in \"%s\".", COUNTED(failed->count, "collection"),
		 subject->summary->counts[COUNT_FAILURES].items[0].kind ?: "failure");
	if (full->count)
		sentence(draft->evidence, "%s followed.",
			 COUNTED(MIN(failed->count, full->count), "full collection"));
	sentence(draft->evidence, "That stopped the program for %s.",
		 PART_OF_TIME(subject, cost.ns));
	if (live_set_bytes(subject))
		sentence(draft->evidence, "The live set is %s of %s.",
			 BYTES(live_set_bytes(subject)), BYTES(heap_limit_bytes(subject)));
	advise_room_to_evacuate(subject, draft);
}

static void advise_larger_young(const struct subject *subject, struct draft *draft, uint64_t live)
{
	const struct flag *young = flag_named(subject, "MaxNewSize");
	const struct flag *tenuring = flag_named(subject, "MaxTenuringThreshold");
	uint64_t limit = heap_limit_bytes(subject);
	/* The old generation keeps twice the live set, and half of the heap in any case. */
	uint64_t wanted = MIN(excess(limit, 2 * live), limit / 2);

	if (tenuring->chosen && tenuring->value.value < 2)
		sentence(draft->remedy,
			 "Remove the tenuring threshold of %" PRIu64
			 ", which promotes objects before they can die.",
			 tenuring->value.value);
	if (uses(subject, "G1") && young->chosen && young->value.value <= wanted / 2)
		sentence(draft->remedy,
			 "Remove the fixed size of the young generation (%s), so that G1 can "
			 "enlarge it.",
			 SIZE(young->value));
	else if (!uses(subject, "G1") && young->value.known && young->value.value <= wanted / 2)
		sentence(draft->remedy,
			 "Give objects time to die in the young generation, which has %s: "
			 "-Xmn%" PRIu64 "m.",
			 SIZE(young->value), wanted / MIB);
	else
		advise_larger_heap(subject, draft);
	sentence(draft->remedy, "Or hold less data at a time, as in queues and batches.");
}

/* G1 and CMS do not count what is allocated while a cycle frees memory. The rate fills that in. */
static double promoted_part(const struct cost *totals)
{
	const struct cost *allocated = &totals[TOTAL_ALLOCATED_BYTES];
	double part = ratio(totals[TOTAL_PROMOTED_BYTES].count, allocated->count);

	if (totals[TOTAL_CYCLES].count && allocated->ns)
		part *= MIN(ratio(allocated->ns, totals[TOTAL_TRACED].ns), 1);
	return MIN(part, 1);
}

void garbage_is_promoted(const struct subject *subject, struct draft *draft)
{
	const struct cost *totals = subject->totals;
	uint64_t promoted = totals[TOTAL_PROMOTED_BYTES].count, live = live_set_bytes(subject);
	double part = promoted_part(totals);
	uint64_t old = totals[TOTAL_FULL].count + totals[TOTAL_FORCED_CYCLES].count;
	struct cost cost = { .ns = subject->unclaimed_ns,
			     .count = totals[TOTAL_COLLECTIONS].count };
	uint64_t gone = excess(promoted, subject->summary->figures[FIGURE_HEAP_AFTER].value);

	/* If twice the live set was promoted, then most of it has died since. */
	if (!live || promoted / 2 < live || part < PROMOTED_PART)
		return;
	/* What was promoted after the only old collection may all be alive. */
	if (!old || (old == 1 && gone < live))
		return;

	struct cost of_old = own_part(subject, cost_sum(totals[TOTAL_FULL], totals[TOTAL_MIXED]));
	enum severity severity =
		MAX(severity_in(subject, cost, OVERHEAD_SHARE),
		    severity_in(subject, cost_within(of_old, cost.ns), EVERYDAY_SHARE));

	if (!draft_holds(draft, severity, cost.ns, "Short-lived objects reach the old generation"))
		return;
	draft->claimed_ns = cost.ns;
	sentence(draft->evidence,
		 "%s was promoted, about %s of what was allocated, yet only %s stays alive.",
		 BYTES(promoted), PERCENT(part), BYTES(live));
	sentence(draft->evidence, "Copying it, and %s to be rid of it, took %s.",
		 COUNTED(old, "old collection"), PART_OF_TIME(subject, cost.ns));
	advise_larger_young(subject, draft, live);
	advise_on_allocations(subject, draft, 0);
}
