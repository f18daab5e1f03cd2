/* The findings about the machine, on both sides of each threshold. */
#include "diagnosis.h"

/* clang-format off */
/* 1000 pauses that took `all`, of which one cause had `lost`. */
#define LOST(cause, lost, running, all) \
	HISTOGRAMS(GC_PAUSES(1000, all, 150ms)) "'why_ns':{'" cause "':" #lost ",'running':" #running "},"
#define WAIT(cause, details) "'waits':[{'cause':'" cause "','duration_ns':20ms," details "}],"
#define DELAY(kind, total, longest, details) \
	"'delays':[{'kind':'" kind "','total_ns':" #total ",'longest':{" details "'duration_ns':" #longest "}}],"
#define KERNEL(parts, all) \
	HISTOGRAMS(GC_PAUSES(1000, all, 400ms)) "'why_ns':{'running':" #all "},'kernel_ns':{" parts "},"
#define TOUCHED(once) KERNEL("'first_touch':" #once, 2s) "'kernel_max_ns':{'first_touch':" #once "},"

#define QUOTA "'cgroup':'/app','quota_us':200000,'period_us':100000"
#define HELD_BY(name, own) "'cpu_holders':[{'name':'" name "','is_own':" #own ",'held_ns':1s}],"
#define FULL_HEAP LIVE(950M) COLLECTIONS(ROW("full", "Allocation Failure", 100, 20s))
#define LOG "'thread':'VM Thread','syscall':'write','file':'/logs/gc.log'"
#define COUNTERS "'thread':'main','file':'/tmp/hsperfdata_app/7',"
#define FIXED_HEAP FLAG("InitialHeapSize", 1000M)

static void a_quota_counts_inside_and_outside_pauses(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("cpu_quota", INFO, .summary = LOST("throttled", 0.9s, 1s, 1.9s)),
		CASE("cpu_quota", WARNING, .summary = LOST("throttled", 1.1s, 1s, 2.1s) WAIT("throttled", QUOTA),
		     .says = "8 GC threads share a quota of 2 CPUs in cgroup /app|ParallelGCThreads=2"),
		CASE("cpu_quota", WARNING, "'gc_threads':2,",
		     LOST("throttled", 1.1s, 1s, 2.1s) WAIT("throttled", QUOTA), .never_says = "-XX:"),
		CASE("cpu_quota", WARNING, RUNTIME("dotnet") USES("server") "'gc_threads':1,",
		     "'heap_count':32," DELAY("throttled", 6s, 50ms, "'cgroup':'/app','quota_us':1200000,'period_us':100000,"),
		     .says = "Server GC has 32 heaps|DOTNET_GCHeapCount=0xC.", .never_says = "-XX:"),
		CASE("cpu_quota", WARNING, RUNTIME("dotnet") USES("workstation") "'gc_threads':1,",
		     DELAY("throttled", 6s, 50ms, QUOTA ","), .never_says = "heap|DOTNET_"),
		CASE("cpu_quota", INFO, .summary = DELAY("throttled", 4.9s, 50ms, QUOTA ",")),
		CASE("cpu_quota", WARNING, USES("ZGC"), DELAY("throttled", 5.1s, 50ms, QUOTA ",")
		     COLLECTIONS(ROW("major", "Timer", 10, 24s)), .says = "5.10s outside them",
		     .never_says = "Concurrent GC|-XX:"),
		CASE("cpu_quota", WARNING, USES("ZGC") FLAGS(FLAG("ConcGCThreads", 2)),
		     DELAY("throttled", 5.1s, 50ms, QUOTA ",") COLLECTIONS(ROW("major", "Timer", 10, 26s)),
		     .says = "Concurrent GC draws|ConcGCThreads=1"));
}

static void a_neighbour_is_weighed_by_its_cost_and_not_its_share(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("neighbour", NONE, .summary = LOST("runqueue", 90ms, 10ms, 100ms)),
		CASE("neighbour", INFO, .summary = LOST("runqueue", 4.9s, 1s, 5.9s)),
		CASE("neighbour", WARNING, .summary = LOST("runqueue", 5.1s, 1s, 6.1s) HELD_BY("backup", false),
		     .says = "Move \"backup\" away"),
		CASE("neighbour", NONE, .summary = LOST("runqueue", 5.1s, 10.3s, 15.4s)),
		CASE("neighbour", WARNING, .summary = LOST("runqueue", 5.1s, 10.1s, 15.2s)),
		CASE("neighbour", WARNING, .summary = LOST("runqueue", 6s, 1s, 7s) HELD_BY("worker", true),
		     .says = "own threads", .never_says = "Move"),
		CASE("neighbour", WARNING, .summary = LOST("runqueue", 6s, 1s, 7s) HELD_BY("gctrace", false),
		     .says = "--summary"));
}

static void a_busy_collector_accounts_for_busy_cpus(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("neighbour", WARNING, .summary = LOST("runqueue", 10s, 14.9s, 24.9s)),
		CASE("neighbour", NONE, .summary = LOST("runqueue", 10s, 15.1s, 25.1s)),
		CASE("neighbour", WARNING, .summary = LOST("runqueue", 16s, 15.1s, 31.1s), .is_first = true),
		CASE("neighbour", NONE, .summary = LOST("runqueue", 9.9s, 10.1s, 20s) FULL_HEAP HELD_BY("x", false)),
		CASE("neighbour", WARNING,
		     .summary = LOST("runqueue", 10.1s, 9.9s, 20s) FULL_HEAP HELD_BY("x", false)),
		CASE("neighbour", NONE, .summary = LOST("runqueue", 15s, 5s, 20s) FULL_HEAP HELD_BY("x", true)),
		CASE("gc_overhead", NONE, .summary = LOST("runqueue", 36s, 4s, 40s)));
}

static void a_blocked_write_names_its_file(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("blocked_write", INFO, .summary = LOST("io", 0.9s, 1s, 1.9s) WAIT("io", LOG)),
		CASE("blocked_write", WARNING, FLAGS(FLAG("AsyncLogBufferSize", 2M)),
		     LOST("io", 1.1s, 1s, 2.1s) WAIT("io", LOG), .says = "Move /logs/gc.log|-Xlog:async"),
		CASE("blocked_write", WARNING, JDK("11.0.2") FLAGS(FLAG("AlwaysPreTouch", 0)),
		     LOST("io", 1.1s, 1s, 2.1s) WAIT("io", LOG), .never_says = "async"),
		CASE("blocked_write", WARNING, .summary = LOST("blocked", 2s, 1s, 3s) WAIT("blocked", LOG),
		     .says = "the reader of /logs/gc.log"),
		CASE("blocked_write", NONE,
		     .summary = LOST("blocked", 2s, 1s, 3s) WAIT("blocked", "'syscall':'mmap'")),
		CASE("blocked_write", INFO, .summary = DELAY("write", 199ms, 199ms, LOG ",")),
		CASE("blocked_write", WARNING, .summary = DELAY("write", 200ms, 200ms, LOG ","),
		     .says = "/logs/gc.log"));
}

static void page_faults_name_their_file(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("page_faults", INFO, .summary = DELAY("file_fault", 199ms, 199ms, COUNTERS)),
		CASE("page_faults", WARNING, .summary = DELAY("file_fault", 200ms, 200ms, COUNTERS),
		     .says = "/tmp/hsperfdata_app/7|+PerfDisableSharedMem"),
		CASE("page_faults", WARNING, .says = "/data/index", .never_says = "-XX:",
		     .summary = LOST("fault", 2s, 1s, 3s) WAIT("fault", "'thread':'t','file':'/data/index'")),
		CASE("page_faults", NONE,
		     .summary = LOST("fault", 2s, 1s, 3s) WAIT("fault", "'kernel_stack':['do_swap_page']")));
}

static void first_touch_is_told_from_the_collectors_work(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("first_touch", INFO, .summary = TOUCHED(199ms)),
		CASE("first_touch", WARNING, .summary = TOUCHED(200ms), .says = "-Xms1000m -XX:+AlwaysPreTouch"),
		CASE("first_touch", WARNING, FLAGS(FIXED_HEAP), TOUCHED(200ms), .never_says = "-Xms"),
		CASE("first_touch", WARNING, FLAGS(FIXED_HEAP CHOSEN("AlwaysPreTouch", 1)), TOUCHED(200ms),
		     .never_says = "-X"),
		CASE("first_touch", WARNING, MEMORY_LIMIT(1100M), TOUCHED(200ms), .never_says = "-X"),
		CASE("first_touch", INFO, .summary = KERNEL("'first_touch':14.9s", 20s)),
		CASE("first_touch", WARNING, .summary = KERNEL("'first_touch':15.1s", 20s)),
		CASE("memory_limit", NONE, .summary = KERNEL("'compaction':6s,'reclaim':5.9s", 20s)),
		CASE("memory_limit", WARNING, .summary = KERNEL("'compaction':6s,'reclaim':6.1s", 20s)),
		CASE("first_touch", WARNING, .summary = KERNEL("'compaction':16s", 20s),
		     .says = "huge pages|transparent_hugepage/defrag"),
		CASE("gc_overhead", NONE, .summary = KERNEL("'first_touch':16s", 20s)));
}

static void a_lack_of_memory_names_the_cgroup(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("memory_limit", INFO, MEMORY_LIMIT(2000M), KERNEL("'cgroup_reclaim':0.9s", 3s)),
		CASE("memory_limit", WARNING, MEMORY_LIMIT(2000M), KERNEL("'cgroup_reclaim':1.1s", 3s),
		     .says = "limit of cgroup /app"),
		CASE("memory_limit", WARNING, MEMORY_LIMIT(2000M), KERNEL("'reclaim':1.1s", 3s),
		     .says = "The machine is short", .never_says = "/app"),
		CASE("memory_limit", INFO, .summary = DELAY("cgroup_reclaim", 4.9s, 5ms, "")),
		CASE("memory_limit", WARNING, .summary = DELAY("cgroup_reclaim", 5.1s, 5ms, "")),
		CASE("first_touch", WARNING, .summary = KERNEL("'first_touch':16s,'cgroup_reclaim':1.5s", 20s)),
		CASE("first_touch", NONE, .summary = KERNEL("'first_touch':16s,'cgroup_reclaim':1.7s", 20s)),
		CASE("memory_limit", WARNING, .says = "swapped",
		     .summary = LOST("fault", 2s, 1s, 3s) WAIT("fault", "'kernel_stack':['do_swap_page']")),
		CASE("memory_limit", CRITICAL, .summary = "'oom_killed':true,"),
		CASE("memory_limit", NONE, .attach = MEMORY_LIMIT(1000M)),
		CASE("memory_limit", INFO, MEMORY_LIMIT(999M), .says = "may grow past|-Xmx749m"));
}

static void stops_and_steal_time(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("stopped", INFO, .summary = DELAY("stopped", 0.9s, 20ms, "")),
		CASE("stopped", WARNING, .summary = DELAY("stopped", 1.1s, 20ms, "'kernel_stack':['ptrace_stop'],"),
		     .says = "/proc/7/status"),
		CASE("stolen", INFO, .summary = LOST("stolen", 4.9s, 1s, 5.9s)),
		CASE("stolen", WARNING, .summary = LOST("stolen", 5.1s, 1s, 6.1s)));
}

static void what_was_not_measured_is_not_called_well(void **state G_GNUC_UNUSED)
{
	CHECK_CASES(
		CASE("neighbour", NONE, "", .never_says = "unchecked"),
		CASE("neighbour", NONE, "'sources':[],", .says = "unchecked: --no-why"),
		CASE("stolen", NONE, "'unavailable':[{'feature':'why.stolen','reason':'no steal clock'}],",
		     .says = "unchecked: no steal clock"),
		CASE("humongous", NONE, "'filters':{'pauses_only':true},", .says = "unchecked: --pauses-only"),
		CASE("humongous", NONE, .summary = "'dropped_probes':true,", .says = "were detached"),
		CASE("first_touch", NONE, "'machine':{},", .says = "unchecked: the log is from"));
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_quota_counts_inside_and_outside_pauses),
		cmocka_unit_test(a_neighbour_is_weighed_by_its_cost_and_not_its_share),
		cmocka_unit_test(a_busy_collector_accounts_for_busy_cpus),
		cmocka_unit_test(a_blocked_write_names_its_file),
		cmocka_unit_test(page_faults_name_their_file),
		cmocka_unit_test(first_touch_is_told_from_the_collectors_work),
		cmocka_unit_test(a_lack_of_memory_names_the_cgroup),
		cmocka_unit_test(stops_and_steal_time),
		cmocka_unit_test(what_was_not_measured_is_not_called_well),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
