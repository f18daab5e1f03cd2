#include "output/schema.h"

#include <gctrace/translate.h>
#include <stdio.h>

/* Each table below defines OWNER as the struct that it describes. */
/* clang-format off */
#define AS(name, kind, member) .key = (name), .type = (kind), .offset = offsetof(OWNER, member)
#define FIELD(kind, member) AS(#member, kind, member)
#define TEXT(member) { FIELD(FIELD_TEXT, member) }
#define NUMBER(member) { FIELD(FIELD_NUMBER, member) }
#define BOOL(member) { FIELD(FIELD_BOOL, member) }
#define MARK(member) { FIELD(FIELD_MARK, member) }
#define OBJECT(member, table) { FIELD(FIELD_OBJECT, member), .fields = (table) }
#define OBJECTS(member, table) \
	FIELD(FIELD_OBJECT_LIST, member), .fields = (table), \
	.size = sizeof(*((OWNER *)NULL)->member.items)
#define FIGURE(name, key) { AS(key, FIELD_NUMBER, figures[FIGURE_##name]) },
#define LOSS_KEY(name, key) key,
#define EVACUATION \
	{ AS("evacuation", FIELD_NUMBER_MAP, figures[FIGURE_EVACUATION]), \
	  .size = GCTRACE_EVACUATION_FIELD_COUNT, .key_of = gctranslate_evacuation_field }
#define END { 0 }
/* clang-format on */

int loss_key(char *buffer, size_t size, uint64_t loss)
{
	static const char *const keys[LOSS_COUNT] = { LOSSES(LOSS_KEY) };

	return snprintf(buffer, size, "%s", keys[loss]);
}

#define OWNER struct record
const struct field common_fields[] = {
	NUMBER(target),
	NUMBER(pid),
	{ AS("time", FIELD_TIME, time_ns) },
	END,
};
#undef OWNER

#define OWNER struct source
static const struct field source_fields[] = { TEXT(feature), TEXT(source), END };
#undef OWNER

#define OWNER struct unavailable
static const struct field unavailable_fields[] = { TEXT(feature), TEXT(reason), END };
#undef OWNER

#define OWNER struct memory_size
static const struct field size_fields[] = { TEXT(name), TEXT(option), NUMBER(bytes), END };
#undef OWNER

#define OWNER struct filters
static const struct field filter_fields[] = {
	{ AS("summary", FIELD_BOOL, summary_only) },
	BOOL(pauses_only),
	NUMBER(slower_than_ns),
	END,
};
#undef OWNER

#define OWNER struct limits
static const struct field limit_fields[] = {
	TEXT(cpu_cgroup),    NUMBER(cpu_quota_us), NUMBER(cpu_period_us),
	TEXT(memory_cgroup), NUMBER(memory_bytes), END,
};
#undef OWNER

#define OWNER struct machine
static const struct field machine_fields[] = {
	NUMBER(cpus),
	NUMBER(memory_bytes),
	NUMBER(swap_bytes),
	END,
};
#undef OWNER

#define OWNER struct flag
static const struct field flag_fields[] = { TEXT(name), NUMBER(value), MARK(chosen), END };
#undef OWNER

#define OWNER struct description
#define KUBERNETES(key, member)                                                                    \
	{                                                                                          \
		AS(key, FIELD_TEXT, kubernetes.member)                                             \
	}
#define IDENTITY                                                                                   \
	TEXT(runtime), TEXT(version), TEXT(collector), TEXT(command), MARK(experimental),          \
		TEXT(container_id), TEXT(pod_uid), KUBERNETES("namespace", pod_namespace),         \
		KUBERNETES("pod", pod), KUBERNETES("container", container)
#define CAPABILITIES                                                                               \
	NUMBER(heap_max_bytes), NUMBER(gc_threads), OBJECT(limits, limit_fields),                  \
		OBJECT(machine, machine_fields), { OBJECTS(flags, flag_fields) },                  \
		{ OBJECTS(sources, source_fields), .even_if_empty = true },                        \
	{                                                                                          \
		OBJECTS(unavailable, unavailable_fields), .even_if_empty = true                    \
	}
static const struct field attach_fields[] = {
	NUMBER(schema), IDENTITY, OBJECT(filters, filter_fields), CAPABILITIES, END,
};
static const struct field info_fields[] = {
	IDENTITY,
	CAPABILITIES,
	{ OBJECTS(sizes, size_fields) },
	END,
};
static const struct field process_fields[] = { IDENTITY, END };
#undef OWNER

#define OWNER struct long_wait
static const struct field wait_fields[] = {
	TEXT(cause),
	TEXT(thread),
	NUMBER(duration_ns),
	TEXT(cgroup),
	NUMBER(quota_us),
	NUMBER(period_us),
	TEXT(cpu_holder),
	MARK(cpu_holder_is_own),
	TEXT(syscall),
	TEXT(file),
	{ FIELD(FIELD_TEXT_LIST, kernel_stack) },
	END,
};
#undef OWNER

#define OWNER struct cpu_holder
static const struct field holder_fields[] = { TEXT(name), MARK(is_own), NUMBER(held_ns), END };
#undef OWNER

/* clang-format off */
#define WHY \
	{ AS("verdict", FIELD_TEXT, why.verdict) }, \
	{ AS("why_ns", FIELD_NUMBER_MAP, why.ns), \
	  .size = GCTRACE_DELAY_COUNT, .key_of = gctranslate_delay }, \
	{ AS("kernel_ns", FIELD_NUMBER_MAP, why.kernel_ns), \
	  .size = GCTRACE_KERNEL_WORK_COUNT, .key_of = gctranslate_kernel_work }, \
	{ AS("last_thread", FIELD_TEXT, why.last_thread) }, \
	{ AS("minor_faults", FIELD_NUMBER, why.minor_faults) }, \
	{ AS("major_faults", FIELD_NUMBER, why.major_faults) }, \
	{ AS("waits", FIELD_OBJECT_LIST, why.waits), \
	  .size = sizeof(struct long_wait), .fields = wait_fields }, \
	{ AS("wait_after_end", FIELD_OBJECT, why.wait_after_end), .fields = wait_fields }, \
	{ AS("cpu_holders", FIELD_OBJECT_LIST, why.cpu_holders), \
	  .size = sizeof(struct cpu_holder), .fields = holder_fields }
/* clang-format on */

#define OWNER struct pause
static const struct field pause_fields[] = {
	TEXT(operation),
	BOOL(gc),
	MARK(partial),
	MARK(unfinished),
	NUMBER(domain),
	NUMBER(duration_ns),
	NUMBER(ttsp_ns),
	{ FIELD(FIELD_NUMBER_LIST, gc_ids) },
	TEXT(requester),
	{ FIELD(FIELD_TEXT_LIST, requester_stack) },
	WHY,
	END,
};
static const struct field current_pause_fields[] = { TEXT(operation), WHY, END };
#undef OWNER

#define OWNER struct timed_phase
static const struct field phase_fields[] = {
	TEXT(name),	 NUMBER(level), BOOL(concurrent), NUMBER(offset_ns), NUMBER(duration_ns),
	NUMBER(workers), END,
};
#undef OWNER

#define OWNER struct memory_pool
static const struct field pool_fields[] = { TEXT(name), NUMBER(before), NUMBER(after), NUMBER(max),
					    END };
#undef OWNER

/* clang-format off */
#define HEAP GAUGE_FIGURES(FIGURE) { OBJECTS(pools, pool_fields) }
#define SUMS COUNTER_FIGURES(FIGURE) EVACUATION
/* clang-format on */

#define OWNER struct collection
static const struct field collection_fields[] = {
	NUMBER(gc_id),
	NUMBER(domain),
	TEXT(kind),
	TEXT(cause),
	BOOL(concurrent),
	MARK(partial),
	NUMBER(duration_ns),
	TEXT(trigger_thread),
	TEXT(requester),
	{ FIELD(FIELD_TEXT_LIST, trigger_stack) },
	MARK(trigger_is_humongous),
	TEXT(failure),
	MARK(evacuation_failed),
	DETAIL_FIGURES(FIGURE) HEAP,
	SUMS,
	{ OBJECTS(phases, phase_fields) },
	END,
};
#undef OWNER

#define OWNER struct stall
static const struct field stall_fields[] = {
	TEXT(kind),    TEXT(thread),	  NUMBER(duration_ns), NUMBER(bytes),
	NUMBER(count), MARK(lower_bound), MARK(unfinished),    END,
};
#undef OWNER

#define OWNER struct status
static const struct field status_fields[] = { TEXT(from), TEXT(to), NUMBER(duration_ns), END };
#undef OWNER

#define OWNER struct compile
static const struct field compile_fields[] = {
	TEXT(method), NUMBER(tier), TEXT(role), TEXT(result), NUMBER(duration_ns), END,
};
#undef OWNER

#define OWNER struct jvmti
static const struct field jvmti_fields[] = {
	TEXT(event), TEXT(phase), TEXT(thread_state), TEXT(error), END,
};
#undef OWNER

#define OWNER struct kind_count
static const struct field kind_fields[] = { TEXT(kind), NUMBER(count), END };
#undef OWNER

#define OWNER struct kind_counts
static const struct field kinds_fields[] = { NUMBER(total), { OBJECTS(kinds, kind_fields) }, END };
#undef OWNER

#define OWNER struct root_counts
static const struct field roots_fields[] = {
	NUMBER(duration_ns),
	OBJECT(roots, kinds_fields),
	OBJECT(references, kinds_fields),
	BOOL(truncated),
	END,
};
#undef OWNER

#define OWNER struct class_count
static const struct field class_fields[] = {
	TEXT(name), NUMBER(instances), NUMBER(bytes), { FIELD(FIELD_SIGNED, growth_bytes) }, END,
};
#undef OWNER

#define OWNER struct heap_space
static const struct field space_fields[] = {
	TEXT(name),
	NUMBER(walked_bytes),
	NUMBER(skipped_bytes),
	END,
};
#undef OWNER

#define OWNER struct class_histogram
static const struct field heap_fields[] = {
	NUMBER(duration_ns),
	BOOL(includes_garbage),
	MARK(estimate),
	TEXT(estimate_reason),
	NUMBER(walked_bytes),
	NUMBER(skipped_bytes),
	{ OBJECTS(spaces, space_fields) },
	NUMBER(unused_tlab_bytes),
	TEXT(filler_class),
	NUMBER(growth_ns),
	MARK(growth_includes_eden),
	NUMBER(class_count),
	NUMBER(instances),
	NUMBER(bytes),
	{ OBJECTS(classes, class_fields), .even_if_empty = true },
	END,
};
#undef OWNER

#define OWNER struct histogram
static const struct field histogram_fields[] = {
	TEXT(name),
	TEXT(label),
	NUMBER(level),
	TEXT(parent),
	MARK(concurrent),
	NUMBER(count),
	NUMBER(sum_ns),
	NUMBER(max_ns),
	NUMBER(p50_ns),
	NUMBER(p99_ns),
	{ FIELD(FIELD_BUCKET_LIST, buckets) },
	END,
};
#undef OWNER

#define OWNER struct ranking
static const struct field ranking_fields[] = { TEXT(name), TEXT(label), NUMBER(count), END };
#undef OWNER

#define OWNER struct count_row
static const struct field collection_count_fields[] = {
	TEXT(kind), TEXT(cause), NUMBER(count), NUMBER(sum_ns), END,
};
static const struct field failure_count_fields[] = {
	TEXT(kind),
	NUMBER(count),
	NUMBER(sum_ns),
	END,
};
static const struct field requester_fields[] = {
	TEXT(operation),
	TEXT(thread),
	NUMBER(count),
	NUMBER(sum_ns),
	{ FIELD(FIELD_TEXT_LIST, stack) },
	END,
};
static const struct field trigger_fields[] = {
	TEXT(thread), NUMBER(count), NUMBER(bytes), { FIELD(FIELD_TEXT_LIST, stack) }, END,
};
static const struct field gc_requester_fields[] = {
	TEXT(cause), TEXT(thread), NUMBER(count), NUMBER(sum_ns), { FIELD(FIELD_TEXT_LIST, stack) },
	END,
};
static const struct field stalled_fields[] = {
	TEXT(kind), TEXT(thread), NUMBER(count), NUMBER(sum_ns), END,
};
static const struct field critical_fields[] = { TEXT(thread), NUMBER(count), END };
#undef OWNER

#define OWNER struct allocation
static const struct field allocation_fields[] = {
	TEXT(class),	       { FIELD(FIELD_TEXT_LIST, stack) },
	NUMBER(bytes),	       NUMBER(samples),
	NUMBER(largest_bytes), END,
};
static const struct field allocating_thread_fields[] = {
	TEXT(thread),
	NUMBER(bytes),
	NUMBER(samples),
	END,
};
#undef OWNER

#define OWNER struct live_point
static const struct field point_fields[] = { { AS("time", FIELD_TIME, time_ns) },
					     NUMBER(bytes),
					     END };
#undef OWNER

#define OWNER struct delay
static const struct field delay_fields[] = {
	TEXT(kind), NUMBER(total_ns), NUMBER(limit_bytes), OBJECT(longest, wait_fields), END,
};
#undef OWNER

#define OWNER struct finding
static const struct field finding_fields[] = {
	TEXT(id), TEXT(severity), TEXT(title), TEXT(evidence), TEXT(remedy), NUMBER(cost_ns), END,
};
#undef OWNER

#define OWNER struct unchecked
static const struct field unchecked_fields[] = { TEXT(id), TEXT(reason), END };
#undef OWNER

/* clang-format off */
#define COUNTS(key, table, row_fields) \
	{ AS(key, FIELD_OBJECT_LIST, counts[COUNT_##table]), \
	  .size = sizeof(struct count_row), .fields = (row_fields) }
/* clang-format on */

#define OWNER struct summary
/* clang-format off */
#define FINDINGS \
	{ OBJECTS(findings, finding_fields), .even_if_empty = true }, \
	{ OBJECTS(unchecked, unchecked_fields) }
/* clang-format on */
const struct field findings_fields[] = { FINDINGS, END };
static const struct field summary_fields[] = {
	BOOL(final),
	MARK(excerpt),
	MARK(incomplete),
	NUMBER(traced_ns),
	NUMBER(stopped_ns),
	NUMBER(current_pause_ns),
	OBJECT(current_pause, current_pause_fields),
	NUMBER(cpu_ns),
	MARK(oom_killed),
	MARK(dropped_probes),
	NUMBER(stalled_ns),
	NUMBER(any_stalled_ns),
	MARK(stalled_is_lower_bound),
	{ OBJECTS(unavailable, unavailable_fields) },
	NUMBER(lost),
	{ FIELD(FIELD_NUMBER_MAP, lost_by), .size = LOSS_COUNT, .key_of = loss_key,
	  .even_if_empty = true },
	HEAP,
	SUMS,
	{ AS("heap_after_time", FIELD_TIME, heap_after_time_ns) },
	{ OBJECTS(live_set, point_fields) },
	COUNTS("collections", COLLECTIONS, collection_count_fields),
	COUNTS("failures", FAILURES, failure_count_fields),
	COUNTS("requesters", REQUESTERS, requester_fields),
	COUNTS("humongous_triggers", HUMONGOUS, trigger_fields),
	COUNTS("gc_requesters", GC_REQUESTERS, gc_requester_fields),
	COUNTS("stalled_threads", STALLED, stalled_fields),
	COUNTS("critical_threads", CRITICAL, critical_fields),
	WHY,
	{ FIELD(FIELD_NUMBER_MAP, why_max_ns), .size = GCTRACE_DELAY_COUNT,
	  .key_of = gctranslate_delay },
	{ FIELD(FIELD_NUMBER_MAP, kernel_max_ns), .size = GCTRACE_KERNEL_WORK_COUNT,
	  .key_of = gctranslate_kernel_work },
	{ OBJECTS(delays, delay_fields) },
	FINDINGS,
	TEXT(advice),
	{ OBJECTS(histograms, histogram_fields), .even_if_empty = true },
	{ OBJECTS(rankings, ranking_fields) },
	{ AS("allocations", FIELD_OBJECT_LIST, allocations.sites),
	  .size = sizeof(struct allocation), .fields = allocation_fields },
	{ AS("allocating_threads", FIELD_OBJECT_LIST, allocations.threads),
	  .size = sizeof(struct allocation), .fields = allocating_thread_fields },
	{ AS("unsampled_bytes", FIELD_NUMBER, allocations.unsampled_bytes) },
	{ AS("allocation_caveats", FIELD_TEXT_LIST, allocations.caveats) },
	END,
};
#undef OWNER

#define OWNER struct detach
static const struct field detach_fields[] = {
	TEXT(reason), NUMBER(exit_code), NUMBER(signal), MARK(oom_killed), END,
};
#undef OWNER

#define OWNER struct compared_run
static const struct field run_fields[] = {
	{ FIELD(FIELD_NUMBER_LIST, pids) },
	TEXT(command),
	TEXT(runtime),
	TEXT(version),
	TEXT(collector),
	{ AS("since", FIELD_TIME, since_ns) },
	{ AS("until", FIELD_TIME, until_ns) },
	MARK(incomplete),
	MARK(stalled_is_lower_bound),
	{ FIELD(FIELD_TEXT_LIST, notes) },
	END,
};
#undef OWNER

#define OWNER struct change
static const struct field change_fields[] = { TEXT(name), NUMBER(before), NUMBER(after), END };
#undef OWNER

#define OWNER struct finding_change
static const struct field finding_change_fields[] = {
	TEXT(id),    TEXT(title),    TEXT(change), TEXT(before),
	TEXT(after), TEXT(evidence), TEXT(reason), END,
};
#undef OWNER

#define OWNER struct comparison
static const struct field comparison_fields[] = {
	OBJECT(before, run_fields),
	OBJECT(after, run_fields),
	{ OBJECTS(changes, change_fields), .even_if_empty = true },
	{ OBJECTS(findings, finding_change_fields), .even_if_empty = true },
	END,
};
#undef OWNER

const struct record_schema record_schemas[RECORD_TYPE_COUNT] = {
	[RECORD_ATTACH] = { "attach", attach_fields },
	[RECORD_PAUSE] = { "pause", pause_fields },
	[RECORD_OPEN_PAUSE] = { "open_pause", pause_fields },
	[RECORD_COLLECTION] = { "collection", collection_fields },
	[RECORD_STALL] = { "stall", stall_fields },
	[RECORD_STATUS] = { "status", status_fields },
	[RECORD_COMPILE] = { "compile", compile_fields },
	[RECORD_JVMTI] = { "jvmti", jvmti_fields },
	[RECORD_DETACH] = { "detach", detach_fields },
	[RECORD_SUMMARY] = { "summary", summary_fields },
	[RECORD_PROCESS] = { "process", process_fields },
	[RECORD_INFO] = { "info", info_fields },
	[RECORD_ROOTS] = { "roots", roots_fields },
	[RECORD_FINDING] = { "finding", finding_fields },
	[RECORD_HEAP] = { "heap", heap_fields },
	[RECORD_COMPARISON] = { "comparison", comparison_fields },
};
