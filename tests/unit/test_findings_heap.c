/* The findings about the heap, on both sides of each threshold. */
#include "diagnosis.h"

/* clang-format off */
#define FULL(count, sum, max) \
	HISTOGRAMS(GC_PAUSES(count, sum, max)) COLLECTIONS(ROW("full", "Allocation Failure", count, sum))
#define THRASHING FULL(400, 60s, 190ms)
#define OLD_POOL(bytes) "'pools':[{'name':'old','max':" #bytes "}],"

#define HUMONGOUS(count, sum, others) \
	HISTOGRAMS(GC_PAUSES(100, 3s, 40ms)) \
	COLLECTIONS(ROW("young", "G1 Humongous Allocation", count, sum) \
		    ROW("young", "G1 Evacuation Pause", others, 1s))
#define OF_SIZE(bytes) "'humongous_triggers':[{'thread':'upload','count':1,'bytes':" #bytes "}],"
#define REGIONS(bytes) FLAGS(FLAG("G1HeapRegionSize", bytes))

#define METADATA(cause, count, sum) \
	HISTOGRAMS(GC_PAUSES(count, sum, 150ms)) COLLECTIONS(ROW("full", cause, count, sum))
#define METASPACE(after) "'pools':[{'name':'metaspace','before':" #after ",'after':" #after "}],"

#define FAILED(count, sum) \
	HISTOGRAMS(GC_PAUSES(100, 5s, 150ms)) \
	"'failures':[{'kind':'evacuation failed','count':" #count ",'sum_ns':" #sum "}],"

#define PROMOTED(bytes, allocated, old, sum) \
	"'promoted_bytes':" #bytes ",'allocated_bytes':" #allocated ",'heap_after':150M," LIVE(100M) \
	HISTOGRAMS(GC_PAUSES(500, sum, 100ms)) \
	COLLECTIONS(ROW("young", "Allocation Failure", 500, 4s) ROW("full", "Ergonomics", old, 100ms))

#define PROMOTED_WITH_CYCLES(bytes, allocated, counted_for) \
	"'promoted_bytes':" #bytes ",'allocated_bytes':" #allocated ",'allocation_ns':" #counted_for "," \
	LIVE(100M) HISTOGRAMS(GC_PAUSES(500, 16s, 100ms)) \
	COLLECTIONS(ROW("young", "G1 Evacuation Pause", 500, 16s) ROW("concurrent", "G1 Evacuation Pause", 9, 9s))

static void a_heap_is_full_by_what_stays_alive(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("heap_full", NONE, .summary = LIVE(849M) THRASHING),
		CASE("heap_full", CRITICAL, .summary = LIVE(851M) THRASHING, .is_first = true,
		     .says = "851M is still alive|85% of the 1000M heap|400 full collections|60%"),
		CASE("heap_full", NONE, USES("Serial"), LIVE(509M) OLD_POOL(600M) THRASHING),
		CASE("heap_full", CRITICAL, USES("Serial"), LIVE(511M) OLD_POOL(600M) THRASHING,
		     .says = "whose old generation holds 600M"),
		CASE("heap_full", NONE, RUNTIME("node"), LIVE(799M) THRASHING),
		CASE("heap_full", CRITICAL, RUNTIME("node"), LIVE(801M) THRASHING,
		     .says = "--max-old-space-size=2408 "),
		CASE("heap_full", NONE, RUNTIME("go"), LIVE(999M)),
		CASE("heap_full", WARNING, RUNTIME("go"), LIVE(1001M), .says = "GOMEMLIMIT=3008MiB"),
		CASE("heap_full", NONE, .summary = "", .says = "unchecked: no collection has covered"));
}

static void a_full_heap_is_weighed_by_its_cost(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("heap_full", NONE, .summary = LIVE(899M)),
		CASE("heap_full", WARNING, .summary = LIVE(901M), .says = "nearly full"),
		CASE("heap_full", WARNING, .summary = LIVE(860M) FULL(100, 9.9s, 150ms)),
		CASE("heap_full", CRITICAL, .summary = LIVE(860M) FULL(100, 10.1s, 150ms)),
		CASE("heap_full", WARNING, .summary = TRACED(1s) LIVE(860M) FULL(1, 300ms, 300ms)),
		CASE("heap_full", CRITICAL, .summary = TRACED(1s) LIVE(860M) FULL(2, 300ms, 150ms)),
		CASE("heap_full", NONE, .summary = THRASHING, .live_set = "950 950 100"),
		CASE("heap_full", CRITICAL, .summary = THRASHING, .live_set = "950 950 950 100",
		     .says = "950M was still alive"),
		CASE("gc_overhead", NONE, .summary = LIVE(851M) THRASHING),
		CASE("gc_overhead", CRITICAL, .summary = LIVE(849M) THRASHING));
}

static void a_larger_heap_must_fit(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("heap_full", CRITICAL, .summary = LIVE(900M) THRASHING, .says = "-Xmx2704m"),
		CASE("heap_full", CRITICAL, USES("Shenandoah"), LIVE(900M) THRASHING, .says = "-Xmx3600m"),
		CASE("heap_full", CRITICAL, MEMORY_LIMIT(2000M), LIVE(900M) THRASHING,
		     .says = "-Xmx1496m (cgroup /app allows"),
		CASE("heap_full", CRITICAL, MEMORY_LIMIT(1610M), LIVE(900M) THRASHING, .says = "-Xmx1200m"),
		CASE("heap_full", CRITICAL, MEMORY_LIMIT(1590M), LIVE(900M) THRASHING,
		     .says = "would not fit: cgroup /app allows", .never_says = "-Xmx"),
		CASE("heap_full", CRITICAL, "'machine':{'memory_bytes':1200M},", LIVE(900M) THRASHING,
		     .says = "Add memory first", .never_says = "-Xmx"));
}

static void a_leak_is_a_rise_that_goes_on(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("leak", NONE, .live_set = "40 70 100 130", .says = "after 5 old collections, and there are 4"),
		CASE("leak", WARNING, .live_set = "40 70 100 130 160", .says = "by 30.0M/s|is full in 28s"),
		CASE("leak", WARNING, .live_set = "50 62 69 83 88 104 111 119 133 140"),
		/* In steps, and after a start that loaded its data. */
		CASE("leak", WARNING, .live_set = "20 20 40 40 60 60 80 80 100 100 120 120"),
		CASE("leak", WARNING, .live_set = "10 150 152 154 156 158 160 162 164 166 168 170"),
		/* With an idle spell in the middle, and just before the end. */
		CASE("leak", WARNING, .live_set = "5 10 15 - - - - - - - - - - - - - - - - - - - - - - - - "
						  "- - - - - - - - - - - - - - - - 20 25 30 35 40 45 50"),
		CASE("leak", WARNING, .live_set = "5 10 15 20 25 30 35 40 - - - - - - - - - - - - 45 50"),
		/* Caches: one that stops at once, one that slows, and one that goes on at over a third. */
		CASE("leak", NONE, .live_set = "10 20 30 40 50 60 70 80 80.1 80.2"),
		CASE("leak", NONE, .live_set = "10 25 40 55 70 71 71.1 71.2"),
		CASE("leak", NONE, .live_set = "10 60 90 108 119 125 129 131 132 132.5"),
		CASE("leak", NONE, .live_set = "10 20 30 40 50 60 70 80 83 86"),
		CASE("leak", WARNING, .live_set = "10 20 30 40 50 60 70 80 84 88"),
		/* Noise, one step, and batches that come back to where they were. */
		CASE("leak", NONE, .live_set = "100 130 95 125 105 140 98 128 110 135"),
		CASE("leak", NONE, .live_set = "100 100 100 100 100 200 200 200 200 200"),
		CASE("leak", NONE, .live_set = "20 40 60 80 100 120 140 160 20 40 60 80 100 120 140 160"),
		/* A later young collection leaves less than the rise would have. */
		CASE("leak", NONE, .live_set = "40 70 100 130 160",
		     .summary = "'heap_after':165M,'heap_after_time':'2026-01-01T00:01:50Z',"),
		CASE("leak", WARNING, .live_set = "40 70 100 130 160",
		     .summary = "'heap_after':470M,'heap_after_time':'2026-01-01T00:01:50Z',"));
}

static void a_leak_must_be_large_enough(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("leak", NONE, .live_set = "10 11.1 12.2 13.3 14.4 15.5 16.6 17.7"),
		CASE("leak", WARNING, .live_set = "10 11.2 12.4 13.6 14.8 16 17.2 18.4"),
		CASE("leak", NONE, "'heap_max_bytes':8000M,", .live_set = "400 403 406 409 412 415 418 421"),
		CASE("leak", WARNING, "'heap_max_bytes':8000M,", .live_set = "390 393 396 399 402 405 408 411"),
		CASE("leak", NONE, .live_set = "10 34 58 82 106"),
		CASE("leak", WARNING, .live_set = "10 36 62 88 114"));
}

static void a_leak_is_weighed_by_the_time_left(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("leak", WARNING, .live_set = "129 159 189 219 249"),
		CASE("leak", CRITICAL, .live_set = "131 161 191 221 251"),
		CASE("leak", CRITICAL, "'heap_max_bytes':8000M,",
		     .live_set = "1950 1966 1982 1998 2014 2030 2046 2062"),
		CASE("leak", WARNING, "'heap_max_bytes':16000M,",
		     .live_set = "3950 3969 3988 4007 4026 4045 4064 4083 4102 4121 4140 4159 4178"),
		CASE("leak", WARNING, "'heap_max_bytes':1200000M,", .live_set = "10 12 14 16 18 20 22 24",
		     .says = "7 days"),
		CASE("leak", INFO, "'heap_max_bytes':1220000M,", .live_set = "10 12 14 16 18 20 22 24"),
		/* It stays a leak once the heap is full, and then comes second. */
		CASE("leak", CRITICAL, .summary = THRASHING, .live_set = "500 600 700 800 900 950 950 950",
		     .says = "It has filled the heap"),
		CASE("heap_full", CRITICAL, .summary = THRASHING, .live_set = "500 600 700 800 900 950 950 950",
		     .is_first = true));
}

static void humongous_objects_must_drive_the_collector(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("humongous", NONE, .summary = HUMONGOUS(2, 100ms, 0)),
		CASE("humongous", WARNING, .summary = HUMONGOUS(3, 100ms, 0)),
		CASE("humongous", INFO, .summary = HUMONGOUS(24, 2s, 76)),
		CASE("humongous", WARNING, .summary = HUMONGOUS(25, 2s, 75), .says = "25 of 100 collections"),
		CASE("humongous", INFO, .summary = HUMONGOUS(49, 0.9s, 51)),
		CASE("humongous", WARNING, .summary = HUMONGOUS(50, 0.9s, 50)),
		CASE("humongous", NONE, USES("Parallel"), HUMONGOUS(50, 2s, 50)));
}

#define DOTNET RUNTIME("dotnet") USES("server")
#define LARGE_BLOCKING(count, sum) \
	HISTOGRAMS(HISTOGRAM("pause", "GC gen2", count, sum, 50ms)) \
	COLLECTIONS(ROW("full", "AllocLarge", count, sum))
#define LARGE_IN_BACKGROUND(count, sum) \
	HISTOGRAMS(HISTOGRAM("pause", "GC background start", count, 100ms, 2ms)) \
	COLLECTIONS(ROW("concurrent", "AllocLarge", count, sum) ROW("young", "AllocSmall", 50, 1ms))

static void large_objects_of_dotnet_count_in_pauses_and_in_the_background(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("humongous", INFO, DOTNET, LARGE_BLOCKING(50, 0.9s)),
		CASE("humongous", WARNING, DOTNET, LARGE_BLOCKING(50, 1.1s),
		     .says = "50 of 50 collections|ArrayPool", .never_says = "-XX:|region|--alloc"),
		CASE("humongous", NONE, DOTNET, LARGE_IN_BACKGROUND(2, 60s)),
		CASE("humongous", INFO, DOTNET, LARGE_IN_BACKGROUND(50, 49s)),
		CASE("humongous", WARNING, DOTNET, LARGE_IN_BACKGROUND(50, 51s),
		     .says = "50 of 100 collections|in the background ran for 51.0s"),
		CASE("heap_full", WARNING, DOTNET, LIVE(950M), .says = "DOTNET_GCHeapHardLimit=0xB2800000 "));
}

static void the_region_size_is_one_that_helps_and_exists(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("humongous", WARNING, REGIONS(1M), HUMONGOUS(50, 2s, 0) OF_SIZE(1.9M),
		     .says = "RegionSize=4m|Thread \"upload\"|--alloc"),
		CASE("humongous", WARNING, REGIONS(1M), HUMONGOUS(50, 2s, 0) OF_SIZE(2M), .says = "RegionSize=8m"),
		CASE("humongous", WARNING, REGIONS(1M), HUMONGOUS(50, 2s, 0) OF_SIZE(8M), .never_says = "-XX:"),
		CASE("humongous", WARNING, REGIONS(4M) "'heap_max_bytes':8000M,",
		     HUMONGOUS(50, 2s, 0) OF_SIZE(20M), .never_says = "-XX:"),
		CASE("humongous", WARNING, REGIONS(4M) "'heap_max_bytes':8000M," JDK("21.0.1"),
		     HUMONGOUS(50, 2s, 0) OF_SIZE(20M), .says = "RegionSize=64m"));
}

static void metaspace_is_no_finding_at_a_start(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("metaspace", INFO, .summary = METADATA("Metadata GC Threshold", 9, 1.2s)),
		CASE("metaspace", WARNING, .summary = METADATA("Metadata GC Threshold", 10, 1.2s) METASPACE(70M),
		     .says = "-XX:MetaspaceSize=192m", .never_says = "MaxMetaspaceSize"),
		CASE("metaspace", NONE, FLAGS(CHOSEN("MaxMetaspaceSize", 100M)),
		     METADATA("Metadata GC Threshold", 1, 10ms) METASPACE(89M)),
		CASE("metaspace", CRITICAL, FLAGS(CHOSEN("MaxMetaspaceSize", 100M)),
		     METADATA("Metadata GC Threshold", 1, 10ms) METASPACE(91M), .says = "MaxMetaspaceSize=256m"),
		CASE("metaspace", CRITICAL, .summary = METADATA("Metadata GC Clear Soft References", 1, 10ms)));
}

static void evacuation_failures_are_weighed_by_their_cost(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("evacuation_failure", NONE, .summary = HISTOGRAMS(GC_PAUSES(100, 5s, 150ms))),
		CASE("evacuation_failure", INFO, .summary = FAILED(10, 0.9s)),
		CASE("evacuation_failure", WARNING, FLAGS(FLAG("G1ReservePercent", 10)), FAILED(10, 1.1s),
		     .says = "10 collections ended in \"evacuation failed\"|G1ReservePercent=20"),
		CASE("evacuation_failure", WARNING, FLAGS(CHOSEN("MaxNewSize", 800M)), FAILED(10, 1.1s),
		     .says = "Remove the fixed size of the young generation (800M)"),
		CASE("evacuation_failure", NONE, .summary = LIVE(900M) FAILED(10, 1.1s) THRASHING));
}

static void promotion_needs_proof_that_it_died(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("promotion", NONE, USES("Parallel"), PROMOTED(199M, 1000M, 2, 16s)),
		CASE("promotion", WARNING, USES("Parallel") FLAGS(FLAG("MaxNewSize", 50M)),
		     PROMOTED(201M, 1000M, 2, 16s), .says = "-Xmn500m", .is_first = true),
		CASE("promotion", NONE, USES("Parallel"), PROMOTED(990M, 10000M, 2, 16s)),
		CASE("promotion", WARNING, USES("Parallel"), PROMOTED(1010M, 10000M, 2, 16s)),
		CASE("promotion", NONE, USES("Parallel"), PROMOTED(249M, 1000M, 1, 16s)),
		CASE("promotion", WARNING, USES("Parallel"), PROMOTED(251M, 1000M, 1, 16s)),
		CASE("promotion", INFO, USES("Parallel"), PROMOTED(500M, 1000M, 2, 14s)),
		/* The allocations of half of the time were counted. */
		CASE("promotion", WARNING, .summary = PROMOTED_WITH_CYCLES(1200M, 1000M, 50s), .says = "about 60%"),
		CASE("promotion", NONE, .summary = PROMOTED_WITH_CYCLES(1900M, 10000M, 50s)),
		CASE("promotion", WARNING, FLAGS(CHOSEN("MaxTenuringThreshold", 0)),
		     PROMOTED(500M, 1000M, 2, 16s), .says = "Remove the tenuring threshold"));
}
/* clang-format on */

/* clang-format off */
#define SITE(class, bytes, largest, ...) \
	"{'class':'" class "','bytes':" #bytes ",'largest_bytes':" #largest ",'stack':[" __VA_ARGS__ "]},"
#define SAMPLED "'unsampled_bytes':0,'allocations':[" \
	SITE("long[]", 350M, 100, "'app.Sum.of(Sum.java:1)'") \
	SITE("byte[]", 300M, 100, "'java.util.Arrays.copyOf(Arrays.java:2)','app.Page.add(Page.java:3)'") \
	SITE("byte[]", 250M, 100, "'java.lang.String.concat(String.java:4)','app.Page.add(Page.java:3)'") \
	SITE("int[]", 100M, 1M, "'app.Image.load(Image.java:5)'") "],"
#define TOP_SITE "byte[] at app.Page.add(Page.java:3), with 55% of all bytes"
#define OVERHEAD LIVE(100M) HISTOGRAMS(GC_PAUSES(500, 30s, 100ms))
#define LEAKING "100 120 140 160 180 200 220 240 260"
/* clang-format on */

static void a_remedy_gives_the_next_command_or_the_top_site(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("heap_full", CRITICAL, .summary = LIVE(900M) THRASHING,
		     .says = "gctrace heap -p ", .never_says = "top site"),
		CASE("heap_full", CRITICAL, .summary = LIVE(900M) THRASHING SAMPLED,
		     .says = "gctrace heap -p |" TOP_SITE),
		CASE("heap_full", CRITICAL, USES("CMS"), LIVE(900M) THRASHING,
		     .says = "GC.class_histogram, which stops", .never_says = "gctrace heap"),
		CASE("leak", CRITICAL, .summary = SAMPLED, .live_set = LEAKING,
		     .says = "gctrace heap -p | -i 30s|" TOP_SITE),
		CASE("humongous", WARNING, REGIONS(1M), HUMONGOUS(60, 2s, 40),
		     .says = " --alloc -d 30s"),
		CASE("humongous", WARNING, REGIONS(1M), HUMONGOUS(60, 2s, 40) SAMPLED,
		     .says = "int[] at app.Image.load(Image.java:5)", .never_says = "--alloc"),
		CASE("promotion", WARNING, .summary = PROMOTED(900M, 2000M, 5, 20s),
		     .says = " --alloc -d 30s"),
		CASE("promotion", WARNING, .summary = PROMOTED(900M, 2000M, 5, 20s) SAMPLED,
		     .says = TOP_SITE),
		CASE("gc_overhead", WARNING, .summary = OVERHEAD, .says = " --alloc -d 30s"),
		CASE("gc_overhead", WARNING, .summary = OVERHEAD SAMPLED, .says = TOP_SITE,
		     .never_says = "--alloc"),
		CASE("gc_overhead", WARNING, RUNTIME("node"), OVERHEAD, .never_says = "--alloc"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_heap_is_full_by_what_stays_alive),
		cmocka_unit_test(a_full_heap_is_weighed_by_its_cost),
		cmocka_unit_test(a_larger_heap_must_fit),
		cmocka_unit_test(a_leak_is_a_rise_that_goes_on),
		cmocka_unit_test(a_leak_must_be_large_enough),
		cmocka_unit_test(a_leak_is_weighed_by_the_time_left),
		cmocka_unit_test(humongous_objects_must_drive_the_collector),
		cmocka_unit_test(large_objects_of_dotnet_count_in_pauses_and_in_the_background),
		cmocka_unit_test(the_region_size_is_one_that_helps_and_exists),
		cmocka_unit_test(metaspace_is_no_finding_at_a_start),
		cmocka_unit_test(evacuation_failures_are_weighed_by_their_cost),
		cmocka_unit_test(promotion_needs_proof_that_it_died),
		cmocka_unit_test(a_remedy_gives_the_next_command_or_the_top_site),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
