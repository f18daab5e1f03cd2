/* The findings about the program and the collector, on both sides of each threshold. */
#include "diagnosis.h"

/* clang-format off */
#define CALLS(cause, count, sum) \
	HISTOGRAMS(GC_PAUSES(count, sum, 100ms)) COLLECTIONS(ROW("full", cause, count, sum))
#define SYSTEM_GC CALLS("System.gc()", 20, 2s)
#define CYCLES(sum) COLLECTIONS(ROW("concurrent", "System.gc()", 20, sum))
#define ASKED_BY(cause, thread, frames) \
	"'gc_requesters':[{'cause':'" cause "','thread':'" thread "','count':1,'stack':[" frames "]}],"
#define BOTH_OFF FLAGS(FLAG("DisableExplicitGC", 0) FLAG("ExplicitGCInvokesConcurrent", 0))

#define PAUSES(operation, count, sum, max) HISTOGRAMS(HISTOGRAM("pause", operation, count, sum, max))
#define REQUESTED_BY(thread, count) \
	"'requesters':[{'operation':'ThreadDump','thread':'" thread "','count':" #count "}],"

#define LATE(late, running, max) \
	HISTOGRAMS(GC_PAUSES(1000, 3s, 60ms)) "'why_max_ns':{'late_thread':" #max "}," \
	"'why_ns':{'late_thread':" #late ",'running':" #running "}," \
	"'waits':[{'cause':'late_thread','thread':'looper','duration_ns':" #max "}],"

#define PHASE(label, sum, all) \
	HISTOGRAMS(GC_PAUSES(1000, all, 100ms) HISTOGRAM("phase", label, 1000, sum, 50ms))
#define STALLS(kind, count, sum, max) \
	HISTOGRAMS(HISTOGRAM("stall", kind, count, sum, max)) "'any_stalled_ns':" #sum ","
#define ZGC_STALLS STALLS("Allocation Stall", 100, 6s, 100ms)
#define THROTTLED(time) "'delays':[{'kind':'throttled','total_ns':" #time "}],"
#define BUSY(sum, max) HISTOGRAMS(GC_PAUSES(1000, sum, max))

static void explicit_collections_are_weighed_by_their_cost(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("explicit_gc", NONE, .summary = CALLS("Allocation Failure", 20, 2s)),
		CASE("explicit_gc", INFO, .summary = CALLS("System.gc()", 20, 0.9s)),
		CASE("explicit_gc", WARNING, .summary = CALLS("System.gc()", 20, 1.1s)),
		CASE("explicit_gc", NONE, .summary = CYCLES(49s)),
		CASE("explicit_gc", WARNING, .summary = CYCLES(51s)),
		CASE("gc_overhead", NONE, .summary = CALLS("System.gc()", 400, 40s)),
		CASE("explicit_gc", WARNING, RUNTIME("ruby"), CALLS("method", 20, 2s), .says = "GC.start"),
		CASE("explicit_gc", WARNING, RUNTIME("dotnet"), CALLS("InducedCompacting", 20, 2s),
		     .says = "GC.Collect()", .never_says = "-XX:"),
		CASE("safepoint_requests", WARNING, RUNTIME("dotnet"), PAUSES("SuspendOther", 9000, 6s, 1ms),
		     .says = "GetTotalAllocatedBytes"),
		CASE("safepoint_requests", NONE, RUNTIME("dotnet"), PAUSES("GC", 9000, 6s, 1ms)),
		CASE("explicit_gc", NONE, RUNTIME("cpython"), .says = "unchecked: this runtime does not say"));
}

static void only_flags_that_are_off_and_would_help_are_advised(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("explicit_gc", WARNING, BOTH_OFF, SYSTEM_GC, .says = "+DisableExplicitGC|+ExplicitGCInvokes"),
		CASE("explicit_gc", WARNING, BOTH_OFF USES("Parallel"), SYSTEM_GC, .never_says = "Invokes"),
		CASE("explicit_gc", WARNING, FLAGS(CHOSEN("ExplicitGCInvokesConcurrent", 1)), SYSTEM_GC,
		     .never_says = "-XX:"),
		CASE("late_thread", WARNING, FLAGS(FLAG("UseCountedLoopSafepoints", 0)), LATE(2s, 1s, 50ms),
		     .says = "+UseCountedLoopSafepoints"),
		CASE("late_thread", WARNING, FLAGS(FLAG("UseCountedLoopSafepoints", 1)), LATE(2s, 1s, 50ms),
		     .never_says = "-XX:"),
		CASE("safepoint_requests", WARNING, FLAGS(FLAG("UseBiasedLocking", 1)),
		     PAUSES("RevokeBias", 9000, 6s, 1ms), .says = "-XX:-UseBiasedLocking"),
		CASE("allocation_stall", WARNING, USES("ZGC") FLAGS(FLAG("ZGenerational", 0)), ZGC_STALLS,
		     .says = "+ZGenerational"),
		CASE("allocation_stall", WARNING, USES("ZGC") FLAGS(FLAG("ConcGCThreads", 2)), ZGC_STALLS,
		     .says = "ConcGCThreads=4", .never_says = "ZGenerational"),
		CASE("allocation_stall", WARNING, USES("ZGC") FLAGS(FLAG("ConcGCThreads", 3)), ZGC_STALLS,
		     .never_says = "ConcGCThreads"));
}

static void the_caller_decides_the_remedy(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("explicit_gc", WARNING, BOTH_OFF, SYSTEM_GC ASKED_BY("System.gc()", "timer", "'a.b','c.d'"),
		     .says = "from thread \"timer\"|a.b <- c.d"),
		CASE("explicit_gc", WARNING, BOTH_OFF, SYSTEM_GC ASKED_BY("System.gc()", "Attach Listener", ""),
		     .says = "A tool outside|jcmd GC.run|pid 7", .never_says = "-XX:"),
		CASE("explicit_gc", WARNING, BOTH_OFF, SYSTEM_GC ASKED_BY("System.gc()", "RMI GC Daemon", ""),
		     .says = "sun.rmi.dgc.server.gcInterval"),
		CASE("explicit_gc", WARNING, BOTH_OFF,
		     SYSTEM_GC ASKED_BY("System.gc()", "io", "'java.nio.Bits.reserveMemory'"),
		     .says = "MaxDirectMemorySize", .never_says = "DisableExplicitGC"),
		CASE("explicit_gc", WARNING, .summary = CALLS("Heap Dump Initiated GC", 20, 2s)
		     ASKED_BY("Heap Dump Initiated GC", "monitor", ""), .never_says = "A tool outside"));
}

static void other_pauses_are_weighed_by_their_length(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("safepoint_requests", INFO, .summary = PAUSES("ThreadDump", 100, 0.9s, 20ms)),
		CASE("safepoint_requests", WARNING, .says = "Thread \"poller\" asked for 99",
		     .summary = PAUSES("ThreadDump", 100, 1.1s, 20ms) REQUESTED_BY("poller", 99)),
		CASE("safepoint_requests", WARNING, .summary = PAUSES("ThreadDump", 1000, 2s, 5ms)),
		CASE("safepoint_requests", INFO, .summary = PAUSES("ThreadDump", 1000, 2s, 4.9ms)),
		CASE("safepoint_requests", NONE,
		     .summary = PAUSES("ThreadDump", 2, 2ms, 1ms) REQUESTED_BY("Attach Listener", 2)),
		CASE("safepoint_requests", INFO, .says = "A tool outside",
		     .summary = PAUSES("ThreadDump", 3, 3ms, 1ms) REQUESTED_BY("Attach Listener", 3)));
}

static void a_late_thread_must_be_a_good_part_of_the_pauses(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("late_thread", WARNING, .summary = LATE(1.01s, 1.99s, 15ms), .says = "thread \"looper\""),
		CASE("late_thread", NONE, .summary = LATE(0.99s, 2.01s, 15ms)),
		CASE("late_thread", WARNING, .summary = LATE(2s, 1s, 10ms)),
		CASE("late_thread", INFO, .summary = LATE(2s, 1s, 9.9ms)));
}

static void a_phase_must_be_a_good_part_of_the_pauses(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("string_table", NONE, .summary = PHASE("StringTable Weak", 6s, 18.1s)),
		CASE("string_table", WARNING, .summary = PHASE("StringTable Weak", 6s, 17.9s)),
		CASE("string_table", INFO, .summary = PHASE("StringTable Weak", 4.9s, 6s)),
		CASE("string_table", WARNING, USES("Parallel"), PHASE("Weak Processing", 5.1s, 6s)),
		CASE("string_table", NONE, USES("Serial"), .says = "unchecked: this collector does not time it"),
		CASE("reference_processing", NONE, .summary = PHASE("Reference Processing", 5.1s, 52s)),
		CASE("reference_processing", CRITICAL, .summary = PHASE("Reference Processing", 5.1s, 50s)),
		CASE("reference_processing", WARNING, FLAGS(FLAG("ParallelRefProcEnabled", 0)),
		     PHASE("FinalReference", 6s, 7s), .says = "finalize()|+ParallelRefProcEnabled"));
}

/* From JDK 11 on, Serial times this step, and then its work again under the same name. */
#define FINALIZING "Notify and keep alive finalizable"
#define FINALIZING_IN(all) \
	HISTOGRAMS(GC_PAUSES(1000, all, 100ms) HISTOGRAM("phase", FINALIZING, 1000, 5.1s, 50ms) \
		   "{'name':'phase','label':'" FINALIZING "','parent':'" FINALIZING "','level':1," \
		   "'count':1000,'sum_ns':5s,'max_ns':49ms,'buckets':[[49ms,1000]]},")

static void a_part_of_a_phase_is_not_counted_again(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("reference_processing", NONE, USES("Serial"), FINALIZING_IN(52s)),
		CASE("reference_processing", WARNING, USES("Serial"), FINALIZING_IN(6s), .says = "It took 5.10s"));
}

#define REFERENCES_IN(count, sum) \
	HISTOGRAMS(GC_PAUSES(count, 30s, 50ms) HISTOGRAM("phase", "Reference Processing", count, sum, 5ms))

static void many_references_account_for_the_overhead(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("reference_processing", WARNING, .summary = REFERENCES_IN(6000, 3.1s),
		     .says = "in all GC stopped the program for 30.0s", .is_first = true),
		CASE("gc_overhead", NONE, .summary = REFERENCES_IN(6000, 3.1s)),
		CASE("gc_overhead", WARNING, .summary = REFERENCES_IN(1000, 2.9s), .is_first = true),
		/* In pauses this short, the phase's fixed cost is a tenth. */
		CASE("reference_processing", INFO, .summary = REFERENCES_IN(6400, 3.1s)),
		CASE("gc_overhead", WARNING, .summary = REFERENCES_IN(6400, 3.1s), .is_first = true));
}

static void stalls_count_as_much_as_pauses(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("gc_locker", INFO, .summary = STALLS("JNI Critical Stall", 50, 0.9s, 50ms)),
		CASE("gc_locker", WARNING, .summary = STALLS("JNI Critical Stall", 50, 1.1s, 50ms)),
		CASE("allocation_stall", INFO, USES("ZGC"), STALLS("Allocation Stall", 50, 0.9s, 50ms)),
		CASE("allocation_stall", WARNING, USES("ZGC"), STALLS("Allocation Stall", 50, 1.1s, 50ms)),
		CASE("allocation_stall", CRITICAL, USES("ZGC"), STALLS("Allocation Stall", 1, 21s, 21s)),
		CASE("allocation_stall", NONE, USES("ZGC"), STALLS("Relocation Stall", 50, 5s, 50ms)),
		CASE("pacing", INFO, USES("Shenandoah"), STALLS("Pacing", 5000, 9.9s, 10ms)),
		CASE("pacing", WARNING, USES("Shenandoah"), STALLS("Pacing", 5000, 10.1s, 10ms)),
		/* Eight busy CPUs, of which assists take less than a tenth. */
		CASE("pacing", INFO, RUNTIME("go"), STALLS("Mark Assist", 500, 79s, 300ms) "'cpu_ns':800s,"),
		CASE("pacing", WARNING, RUNTIME("go"), STALLS("Mark Assist", 500, 81s, 300ms) "'cpu_ns':800s,",
		     .never_says = "not known"),
		CASE("pacing", WARNING, RUNTIME("go"), STALLS("Mark Assist", 500, 20s, 300ms),
		     .says = "CPU time is not known"));
}

static void stalls_may_be_a_symptom(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("allocation_stall", WARNING, USES("ZGC"), ZGC_STALLS THROTTLED(3.9s)),
		CASE("allocation_stall", NONE, USES("ZGC"), ZGC_STALLS THROTTLED(4.1s)),
		CASE("allocation_stall", NONE, USES("ZGC"), ZGC_STALLS LIVE(900M)),
		CASE("heap_full", WARNING, USES("ZGC"), ZGC_STALLS LIVE(860M), .is_first = true));
}

static void go_is_given_the_setting_that_binds(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("pacing", WARNING, RUNTIME("go"), STALLS("Mark Assist", 500, 20s, 50ms) LIVE(501M),
		     .says = "GOMEMLIMIT=2000MiB", .never_says = "GOGC"),
		CASE("pacing", WARNING, RUNTIME("go"), STALLS("Mark Assist", 500, 20s, 50ms) LIVE(499M),
		     .says = "GOGC=400"));
}

static void overhead_is_what_is_left(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("gc_overhead", NONE, .summary = BUSY(4.9s, 300ms)),
		CASE("gc_overhead", INFO, .summary = BUSY(14.9s, 300ms)),
		CASE("gc_overhead", WARNING, .summary = BUSY(15.1s, 300ms), .says = "-Xmx2000m"),
		CASE("gc_overhead", NONE, .summary = BUSY(2s, 999ms)),
		CASE("gc_overhead", WARNING, USES("Parallel"), BUSY(2s, 1s), .says = "are long|+UseG1GC"),
		CASE("gc_overhead", INFO, .summary = TRACED(2s) BUSY(499ms, 5ms)),
		CASE("gc_overhead", WARNING, .summary = TRACED(2s) BUSY(501ms, 5ms)),
		CASE("gc_overhead", WARNING, RUNTIME("cpython"), BUSY(20s, 50ms), .says = "gc.freeze()"),
		CASE("string_table", WARNING, .summary = PHASE("StringTable Weak", 15s, 40s), .is_first = true));
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(explicit_collections_are_weighed_by_their_cost),
		cmocka_unit_test(only_flags_that_are_off_and_would_help_are_advised),
		cmocka_unit_test(the_caller_decides_the_remedy),
		cmocka_unit_test(other_pauses_are_weighed_by_their_length),
		cmocka_unit_test(a_late_thread_must_be_a_good_part_of_the_pauses),
		cmocka_unit_test(a_phase_must_be_a_good_part_of_the_pauses),
		cmocka_unit_test(a_part_of_a_phase_is_not_counted_again),
		cmocka_unit_test(many_references_account_for_the_overhead),
		cmocka_unit_test(stalls_count_as_much_as_pauses),
		cmocka_unit_test(stalls_may_be_a_symptom),
		cmocka_unit_test(go_is_given_the_setting_that_binds),
		cmocka_unit_test(overhead_is_what_is_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
