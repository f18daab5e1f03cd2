/* Names for the numbers in constants.h. */
#include "lookup.h"

#include <gctrace/translate.h>

int gctranslate_collection_kind(char *buffer, size_t size, uint64_t kind)
{
	static const char *const names[] = {
		[GCTRACE_KIND_YOUNG] = "young",
		[GCTRACE_KIND_MIXED] = "mixed",
		[GCTRACE_KIND_FULL] = "full",
		[GCTRACE_KIND_CONCURRENT] = "concurrent",
		[GCTRACE_KIND_DEGENERATED] = "degenerated",
		[GCTRACE_KIND_MINOR] = "minor",
		[GCTRACE_KIND_MAJOR] = "major",
		[GCTRACE_KIND_SCAVENGE] = "scavenge",
		[GCTRACE_KIND_MARK_COMPACT] = "mark-compact",
		[GCTRACE_KIND_GLOBAL] = "global",
	};

	return LOOKUP(buffer, size, names, kind);
}

int gctranslate_pool(char *buffer, size_t size, uint64_t pool)
{
	static const char *const names[] = {
		[GCTRACE_POOL_EDEN] = "eden",		[GCTRACE_POOL_SURVIVOR] = "survivor",
		[GCTRACE_POOL_YOUNG] = "young",		[GCTRACE_POOL_OLD] = "old",
		[GCTRACE_POOL_HUMONGOUS] = "humongous", [GCTRACE_POOL_METASPACE] = "metaspace",
	};

	return LOOKUP(buffer, size, names, pool);
}

int gctranslate_failure(char *buffer, size_t size, uint64_t failure)
{
	static const char *const names[] = {
		[GCTRACE_FAILURE_EVACUATION] = "evacuation failed",
		[GCTRACE_FAILURE_PROMOTION] = "promotion failed",
		[GCTRACE_FAILURE_CONCURRENT_MODE] = "concurrent mode failure",
	};

	return LOOKUP(buffer, size, names, failure);
}

int gctranslate_delay(char *buffer, size_t size, uint64_t cause)
{
	static const char *const names[] = {
		[GCTRACE_DELAY_RUNNING] = "running",   [GCTRACE_DELAY_LATE_THREAD] = "late_thread",
		[GCTRACE_DELAY_RUNQUEUE] = "runqueue", [GCTRACE_DELAY_THROTTLED] = "throttled",
		[GCTRACE_DELAY_FAULT] = "fault",       [GCTRACE_DELAY_IO] = "io",
		[GCTRACE_DELAY_BLOCKED] = "blocked",   [GCTRACE_DELAY_STOPPED] = "stopped",
		[GCTRACE_DELAY_STOLEN] = "stolen",     [GCTRACE_DELAY_UNEXPLAINED] = "unexplained",
	};

	return LOOKUP(buffer, size, names, cause);
}

int gctranslate_delay_words(char *buffer, size_t size, uint64_t cause)
{
	static const char *const words[] = {
		[GCTRACE_DELAY_RUNNING] = "running",
		[GCTRACE_DELAY_LATE_THREAD] = "late thread",
		[GCTRACE_DELAY_RUNQUEUE] = "waiting for a CPU",
		[GCTRACE_DELAY_THROTTLED] = "CPU quota",
		[GCTRACE_DELAY_FAULT] = "page faults",
		[GCTRACE_DELAY_IO] = "disk I/O",
		[GCTRACE_DELAY_BLOCKED] = "blocked",
		[GCTRACE_DELAY_STOPPED] = "stopped or frozen",
		[GCTRACE_DELAY_STOLEN] = "stolen by the hypervisor",
		[GCTRACE_DELAY_UNEXPLAINED] = "unexplained",
	};

	return LOOKUP(buffer, size, words, cause);
}

int gctranslate_kernel_work(char *buffer, size_t size, uint64_t work)
{
	static const char *const names[] = {
		[GCTRACE_KERNEL_FIRST_TOUCH] = "first_touch",
		[GCTRACE_KERNEL_MAJOR_FAULTS] = "major_faults",
		[GCTRACE_KERNEL_COMPACTION] = "compaction",
		[GCTRACE_KERNEL_RECLAIM] = "reclaim",
		[GCTRACE_KERNEL_CGROUP_RECLAIM] = "cgroup_reclaim",
		[GCTRACE_KERNEL_OTHER] = "other",
	};

	return LOOKUP(buffer, size, names, work);
}

int gctranslate_kernel_work_words(char *buffer, size_t size, uint64_t work)
{
	static const char *const words[] = {
		[GCTRACE_KERNEL_FIRST_TOUCH] = "first touch of fresh pages",
		[GCTRACE_KERNEL_MAJOR_FAULTS] = "bringing pages back in",
		[GCTRACE_KERNEL_COMPACTION] = "compaction for huge pages",
		[GCTRACE_KERNEL_RECLAIM] = "reclaim of the machine's memory",
		[GCTRACE_KERNEL_CGROUP_RECLAIM] = "reclaim at a cgroup's limit",
		[GCTRACE_KERNEL_OTHER] = "system calls",
	};

	return LOOKUP(buffer, size, words, work);
}

int gctranslate_process_delay(char *buffer, size_t size, uint64_t delay)
{
	static const char *const names[] = {
		[GCTRACE_PROCESS_THROTTLED] = "throttled",
		[GCTRACE_PROCESS_STOPPED] = "stopped",
		[GCTRACE_PROCESS_WRITE] = "write",
		[GCTRACE_PROCESS_FILE_FAULT] = "file_fault",
		[GCTRACE_PROCESS_ANONYMOUS_FAULT] = "anonymous_fault",
		[GCTRACE_PROCESS_CGROUP_RECLAIM] = "cgroup_reclaim",
	};

	return LOOKUP(buffer, size, names, delay);
}

int gctranslate_evacuation_field(char *buffer, size_t size, uint64_t field)
{
	static const char *const names[] = {
		[GCTRACE_CSET_REGIONS] = "cset_regions",
		[GCTRACE_CSET_USED_BEFORE] = "cset_used_before",
		[GCTRACE_CSET_USED_AFTER] = "cset_used_after",
		[GCTRACE_COLLECTED_OLD] = "collected_old",
		[GCTRACE_COLLECTED_PROMOTED] = "collected_promoted",
		[GCTRACE_COLLECTED_YOUNG] = "collected_young",
		[GCTRACE_REGIONS_PROMOTED_HUMONGOUS] = "regions_promoted_humongous",
		[GCTRACE_REGIONS_PROMOTED_REGULAR] = "regions_promoted_regular",
		[GCTRACE_REGULAR_PROMOTED_GARBAGE] = "regular_promoted_garbage",
		[GCTRACE_REGULAR_PROMOTED_FREE] = "regular_promoted_free",
		[GCTRACE_FREE_REGIONS] = "free_regions",
		[GCTRACE_REGIONS_IMMEDIATE] = "regions_immediate",
		[GCTRACE_IMMEDIATE_BYTES] = "immediate_bytes",
		[GCTRACE_BYTES_COPIED] = "bytes_copied",
		[GCTRACE_REGIONS_FREED] = "regions_freed",
		[GCTRACE_FAILED_OBJECTS] = "failed_objects",
		[GCTRACE_FAILED_BYTES] = "failed_bytes",
	};

	return LOOKUP(buffer, size, names, field);
}

int gctranslate_evacuation_words(char *buffer, size_t size, uint64_t field, uint64_t value)
{
	static const struct {
		const char *counted; /* NULL for bytes */
		const char *words;
	} phrases[GCTRACE_EVACUATION_FIELD_COUNT] = {
		[GCTRACE_CSET_REGIONS] = { "region", "chosen" },
		[GCTRACE_CSET_USED_BEFORE] = { NULL, "in use before" },
		[GCTRACE_CSET_USED_AFTER] = { NULL, "in use after" },
		[GCTRACE_COLLECTED_OLD] = { NULL, "to copy from old regions" },
		[GCTRACE_COLLECTED_PROMOTED] = { NULL, "to promote" },
		[GCTRACE_COLLECTED_YOUNG] = { NULL, "to copy within the young generation" },
		[GCTRACE_REGIONS_PROMOTED_HUMONGOUS] = { "humongous region", "promoted in place" },
		[GCTRACE_REGIONS_PROMOTED_REGULAR] = { "regular region", "promoted in place" },
		[GCTRACE_REGULAR_PROMOTED_GARBAGE] = { NULL, "of garbage promoted" },
		[GCTRACE_REGULAR_PROMOTED_FREE] = { NULL, "of free space promoted" },
		[GCTRACE_FREE_REGIONS] = { "region", "already free" },
		[GCTRACE_REGIONS_IMMEDIATE] = { "region", "held only garbage" },
		[GCTRACE_IMMEDIATE_BYTES] = { NULL, "freed without copying" },
		[GCTRACE_BYTES_COPIED] = { NULL, "copied" },
		[GCTRACE_REGIONS_FREED] = { "region", "freed" },
		[GCTRACE_FAILED_OBJECTS] = { "object", "could not be moved" },
		[GCTRACE_FAILED_BYTES] = { NULL, "left in place" },
	};
	char bytes[GCTRANSLATE_MAX];

	if (field >= GCTRACE_EVACUATION_FIELD_COUNT)
		return gctranslate_evacuation_field(buffer, size, field);
	if (phrases[field].counted)
		return snprintf(buffer, size, "%" PRIu64 " %s%s %s", value, phrases[field].counted,
				value == 1 ? "" : "s", phrases[field].words);
	gctranslate_size(bytes, sizeof(bytes), value);
	return snprintf(buffer, size, "%s %s", bytes, phrases[field].words);
}

int gctranslate_concurrent_status(char *buffer, size_t size, uint64_t status)
{
	static const char *const names[] = {
		[GCTRACE_STATUS_OFF] = "off",
		[GCTRACE_STATUS_INIT_RUNNING] = "init running",
		[GCTRACE_STATUS_INIT_COMPLETE] = "init complete",
		[GCTRACE_STATUS_ROOT_TRACING] = "root tracing",
		[GCTRACE_STATUS_TRACE_ONLY] = "trace only",
		[GCTRACE_STATUS_CLEAN_TRACE] = "clean trace",
		[GCTRACE_STATUS_EXHAUSTED] = "exhausted",
		[GCTRACE_STATUS_FINAL_COLLECTION] = "final collection",
	};

	if (status > GCTRACE_STATUS_ROOT_TRACING && status < GCTRACE_STATUS_TRACE_ONLY)
		return snprintf(buffer, size, "%s + %" PRIu64, names[GCTRACE_STATUS_ROOT_TRACING],
				status - GCTRACE_STATUS_ROOT_TRACING);
	return LOOKUP(buffer, size, names, status);
}

int gctranslate_jit_result(char *buffer, size_t size, uint64_t result)
{
	static const char *const names[] = {
		[GCTRACE_JIT_SUCCESS] = "success",
		[GCTRACE_JIT_FAILURE] = "failure",
	};

	return LOOKUP(buffer, size, names, result);
}

int gctranslate_jit_role(char *buffer, size_t size, uint64_t role)
{
	static const char *const names[] = {
		[GCTRACE_JIT_GENERATE] = "generate",
		[GCTRACE_JIT_USE] = "use",
	};

	return LOOKUP(buffer, size, names, role);
}
