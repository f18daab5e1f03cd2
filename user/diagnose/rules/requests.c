#include "diagnose/rules/rules.h"
#include "model/histogram.h"

#include <fnmatch.h>
#include <string.h>

/* jcmd, jmap, jstack and their like all come in through this thread. */
#define TOOL_THREAD "Attach Listener"
/* Pauses that are all shorter than this hardly show in a request's latency. */
#define SHORT_PAUSE_NS (5 * NS_PER_MS)

/* The causes that only a tool gives, and that tool. */
static const struct {
	const char *cause;
	const char *tool;
} tools[] = {
	{ "Diagnostic Command", "jcmd GC.run" },
	{ "Heap Inspection Initiated GC", "jmap -histo:live or jcmd GC.class_histogram" },
	{ "Heap Dump Initiated GC", "a heap dump, as by jmap -dump:live or jcmd GC.heap_dump" },
};

static const struct {
	const char *operation; /* a pattern */
	const char *remedy;
} operations[] = {
	{ "*Thread*",
	  "Ask for all threads' stacks less often, or only for those that are needed." },
	{ "GetAllStackTraces", "Have the profiler sample less often, or without a safepoint." },
	{ "FindDeadlocks", "Look for deadlocks less often." },
	{ "GC_HeapInspection", "Take class histograms less often." },
	{ "HeapDumper", "Dump the heap only of an instance that serves no requests." },
	{ "RedefineClasses", "Have the agent instrument classes as they load, or in one batch." },
	{ "read mem stats", "Use runtime/metrics in place of runtime.ReadMemStats: it does not "
			    "stop the world." },
	{ "*goroutine*", "Take goroutine profiles and stack dumps less often." },
	{ "SuspendOther", "Call GC.GetTotalAllocatedBytes(precise: true) less often, and end any "
			  "CPU sampling by dotnet-trace: both suspend the runtime." },
	{ "*", "Find what asks for these pauses, and have it do so less often." },
};

static bool is_explicit(const struct subject *subject, const struct count_row *row)
{
	return row->cause && g_strv_contains(subject->profile->explicit_causes, row->cause);
}

/* The costliest row of a table among the explicit collections. Empty if there is none. */
static const struct count_row *top_explicit(const struct subject *subject, enum count_table table,
					    const char *cause)
{
	static const struct count_row none;
	__auto_type rows = &subject->summary->counts[table];

	for (size_t i = 0; i < rows->count; i++)
		if (is_explicit(subject, &rows->items[i]) &&
		    (!cause || !strcmp(cause, rows->items[i].cause)))
			return &rows->items[i];
	return &none;
}

/* NULL if the program asked. A program can dump its own heap, and JDK 8's jcmd uses its cause. */
static const char *tool_behind(const char *cause, const char *thread)
{
	if (thread && strcmp(thread, TOOL_THREAD) != 0)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
		if (!g_strcmp0(cause, tools[i].cause))
			return tools[i].tool;
	return thread ? tools[0].tool : NULL;
}

static bool stack_has(const struct count_row *row, const char *part)
{
	for (size_t i = 0; i < row->stack.count; i++)
		if (strstr(row->stack.items[i], part))
			return true;
	return false;
}

static void advise_against_calls(const struct subject *subject, struct draft *draft,
				 const struct count_row *caller)
{
	bool can_be_concurrent = uses(subject, "G1") || uses(subject, "CMS");

	if (stack_has(caller, "Bits.reserveMemory")) {
		sentence(draft->remedy,
			 "The JDK makes this call when direct buffers run out. Raise "
			 "-XX:MaxDirectMemorySize, or reuse the buffers.");
		return;
	}
	if (caller->thread && g_str_has_suffix(caller->thread, "GC Daemon"))
		sentence(draft->remedy,
			 "That is RMI's timer. Raise -Dsun.rmi.dgc.server.gcInterval "
			 "and -Dsun.rmi.dgc.client.gcInterval.");
	else if (caller->thread)
		sentence(draft->remedy, "Remove the call from thread \"%s\".", caller->thread);
	else
		sentence(draft->remedy, "Remove the calls of %s.", subject->profile->explicit_call);
	if (subject->profile->family == FAMILY_DOTNET)
		sentence(draft->remedy,
			 "Look for GC.Collect(), and for what collects in its place: "
			 "GC.GetTotalMemory(true), GC.AddMemoryPressure() and "
			 "dotnet-gcdump.");
	if (can_be_concurrent && flag_is_off(subject, "ExplicitGCInvokesConcurrent"))
		sentence(draft->remedy,
			 "-XX:+ExplicitGCInvokesConcurrent makes it a concurrent cycle.");
	if (flag_is_off(subject, "DisableExplicitGC"))
		sentence(draft->remedy, "-XX:+DisableExplicitGC has the JVM ignore it, but direct "
					"buffers are then freed only by other collections.");
}

static void describe_caller(const struct subject *subject, struct draft *draft)
{
	const char *cause = top_explicit(subject, COUNT_COLLECTIONS, NULL)->cause;
	const struct count_row *caller = top_explicit(subject, COUNT_GC_REQUESTERS, cause);
	const char *tool = tool_behind(cause, caller->thread);

	if (tool) {
		draft->title = "A tool outside the program asks for collections";
		sentence(draft->evidence, "They come from %s, and not from the program's own code.",
			 tool);
		sentence(draft->remedy,
			 "Find the script, monitor or person that runs it against pid %" PRIu64
			 ", and stop that.",
			 subject->pid);
		return;
	}
	if (caller->thread)
		sentence(draft->evidence, "Thread \"%s\" asked, with the cause \"%s\".",
			 caller->thread, cause);
	else
		sentence(draft->evidence, "Their cause is \"%s\".", cause);
	if (subject->jdk && g_strcmp0(cause, "System.gc()") != 0)
		sentence(draft->remedy, "Have the agent or monitor in the program ask less often.");
	else
		advise_against_calls(subject, draft, caller);
	add_stack(subject, draft, caller);
}

/* A summary lists its histograms of one name with the longest total first. */
static const char *top_operation(const struct subject *subject)
{
	for (size_t i = 0; i < subject->summary->histograms.count; i++) {
		const struct histogram *histogram = &subject->summary->histograms.items[i];

		if (histogram_is(histogram, HISTOGRAM_PAUSE) &&
		    !profile_pause_is_gc(subject->profile, histogram->label))
			return histogram->label;
	}
	return subject->summary->current_pause.operation ?: "?";
}

/* A class histogram or heap dump of live objects collects first, and both are one request. */
static bool goes_on_to_walk_the_heap(const struct subject *subject)
{
	const char *cause = top_explicit(subject, COUNT_COLLECTIONS, NULL)->cause ?: "";
	const char *operation = top_operation(subject);

	return g_str_has_prefix(cause, "Heap ") &&
	       (!strcmp(operation, "GC_HeapInspection") || !strcmp(operation, "HeapDumper"));
}

void program_calls_gc(const struct subject *subject, struct draft *draft)
{
	const struct cost *cycles = &subject->totals[TOTAL_EXPLICIT_CYCLES];
	struct cost cost = cost_of_cause(subject, TOTAL_EXPLICIT);

	if (!subject->profile->explicit_causes) {
		sentence(draft->unchecked,
			 "this runtime does not say which collections were asked for");
		return;
	}
	if (!cost.count)
		return;

	uint64_t in_gc_ns = cost.ns;

	draft->has_symptoms = goes_on_to_walk_the_heap(subject);
	if (draft->has_symptoms) {
		struct cost walks = own_part(subject, subject->totals[TOTAL_OTHER_PAUSES]);

		cost.ns += walks.ns;
		cost.longest_ns = MAX(cost.longest_ns, walks.longest_ns);
	}

	enum severity severity = severity_in(subject, cost, AVOIDABLE_SHARE);
	bool is_busy = share_of_time(subject, cycles->ns) >= NEEDLESS_CYCLES_SHARE;

	/* Whoever set that flag knows of the calls, and has made them cheap. */
	if (cycles->count && !is_concurrent(subject) && severity < SEVERITY_WARNING && !is_busy)
		return;
	severity = MAX(severity, severity_of_cycles(subject, *cycles));
	draft_holds(draft, MAX(severity, SEVERITY_INFO), cost.ns,
		    "The program asks for collections");
	draft->claimed_ns = in_gc_ns;
	sentence(draft->evidence, "%s that the heap did not need stopped the program for %s.",
		 COUNTED(cost.count, "collection"),
		 PART_OF_TIME(subject, MAX(cost.ns, subject->totals[TOTAL_EXPLICIT].ns)));
	if (draft->has_symptoms)
		sentence(draft->evidence, "That includes the walk of the heap after each.");
	if (cycles->count)
		sentence(draft->evidence, "Their concurrent cycles ran for %s.", TIME(cycles->ns));
	describe_caller(subject, draft);
}

/* Empty if there is none. */
static const struct count_row *top_requester(const struct subject *subject, const char *operation)
{
	static const struct count_row none;
	__auto_type rows = &subject->summary->counts[COUNT_REQUESTERS];

	for (size_t i = 0; i < rows->count; i++)
		if (!g_strcmp0(rows->items[i].operation, operation))
			return &rows->items[i];
	return &none;
}

static void advise_on_operation(const struct subject *subject, struct draft *draft,
				const char *operation)
{
	size_t row = 0;

	while (fnmatch(operations[row].operation, operation, 0) != 0)
		row++;
	if (strstr(operation, "RevokeBias") && flag_is_on(subject, "UseBiasedLocking"))
		sentence(draft->remedy, "Turn biased locking off: -XX:-UseBiasedLocking.");
	else
		sentence(draft->remedy, "%s", operations[row].remedy);
}

void program_asks_for_safepoints(const struct subject *subject, struct draft *draft)
{
	const struct cost *all = &subject->totals[TOTAL_OTHER_PAUSES];
	struct cost cost = own_part(subject, *all);
	enum severity severity = severity_in(
		subject, cost, cost.longest_ns < SHORT_PAUSE_NS ? EVERYDAY_SHARE : AVOIDABLE_SHARE);
	const char *operation = top_operation(subject);
	const struct count_row *requester = top_requester(subject, operation);
	bool is_tool = !g_strcmp0(requester->thread, TOOL_THREAD);

	/* A tool that is run again and again is worth knowing of, however cheap it is today. */
	if (is_tool && all->count && requester->count.value >= RECURRING)
		severity = MAX(severity, SEVERITY_INFO);
	if (!draft_holds(draft, severity, cost.ns,
			 is_tool ? "A tool outside the program keeps stopping it"
				 : "The program is stopped for other things than GC"))
		return;
	sentence(draft->evidence, "%s other than GC's stopped it for %s, most of that for %s.",
		 COUNTED(all->count, "pause"), PART_OF_TIME(subject, all->ns), operation);
	if (is_tool) {
		sentence(draft->evidence,
			 "They come from jcmd, jstack or jmap, through the thread "
			 "\"" TOOL_THREAD "\", and not from the program's own code.");
		sentence(draft->remedy,
			 "Find the script, monitor or person that runs it against pid %" PRIu64
			 ", and have that done less often.",
			 subject->pid);
		return;
	}
	advise_on_operation(subject, draft, operation);
	if (!requester->thread)
		return;
	sentence(draft->evidence, "Thread \"%s\" asked for %" PRIu64 " of them.", requester->thread,
		 requester->count.value);
	sentence(draft->remedy, "The requests are in thread \"%s\".", requester->thread);
	add_stack(subject, draft, requester);
}
