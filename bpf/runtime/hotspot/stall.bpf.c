/* Threads that wait for the collector. Every probe runs on the thread that waits. */
#include "runtime/hotspot/gc_parts.h"

#define Z_PHASE_NAME_OFFSET 16
#define REQUESTED_WORDS_OFFSET 8
/* The start of "GC Locker Stall", in which the collector waits for the program. */
#define GC_LOCKER 0x656b636f4c204347ULL

SEC("uprobe")
int BPF_KPROBE(hotspot_z_stall, __u64 phase, __u64 first, __u64 second, __u64 third)
{
	struct target_slot *target = gc_target(ctx, GC_PART_STALLS);
	bool timer_first = uprobe_argument(ctx) == STALL_TIMER_FIRST;
	__u64 now_ns = bpf_ktime_get_ns(), name, start, end;

	if (!target)
		return 0;
	if (!READ_USER(&name, phase + Z_PHASE_NAME_OFFSET) ||
	    !READ_USER(&start, timer_first ? second : first) ||
	    !READ_USER(&end, timer_first ? third : second))
		return lose(target, LOSS_BAD_POINTER);
	if (end - start > MAX_SANE_NS)
		return gc_part_disable(target, GC_PART_STALLS);
	if (read_user_u64(name) == GC_LOCKER)
		return 0;
	return stall_report(target, HOTSPOT_NAME(HOTSPOT_NAME_TEXT, name), now_ns - (end - start),
			    end - start, 0);
}

#define KIND(stall) HOTSPOT_NAME(GC_NAME_STALL, stall)

static __always_inline int allocation_failed(struct target_slot *target, __u64 request, bool timed)
{
	__u64 words;

	if (gc_of(target)->broken[GC_PART_STALLS])
		return 0;
	if (!READ_USER(&words, request + REQUESTED_WORDS_OFFSET))
		return lose(target, LOSS_BAD_POINTER);
	if (!words || words >> 32) /* the largest object is an array of 2^31 longs */
		return gc_part_disable(target, GC_PART_STALLS);
	if (timed)
		return stall_begin(target, KIND(STALL_ALLOCATION_FAILURE), words * WORD_BYTES, 0);
	return stall_report(target, KIND(STALL_ALLOCATION_FAILURE), bpf_ktime_get_ns(), UNKNOWN_NS,
			    words * WORD_BYTES);
}

static __always_inline int count_critical_thread(struct target_slot *target)
{
	struct count_key key = { .table = COUNT_CRITICAL };

	bpf_get_current_comm(key.thread, sizeof(key.thread));
	return count_add(target, &key, 0);
}

/* The arguments are those of Shenandoah's handle_alloc_failure(). No other site has any. */
SEC("uprobe")
int BPF_KPROBE(hotspot_wait, __u64 controller __attribute__((unused)), __u64 request, __u8 blocks)
{
	struct target_slot *target = uprobe_target(ctx);

	if (!target)
		return 0;
	switch (uprobe_argument(ctx)) {
	case SITE_JNI_CRITICAL_IS_LEFT:
		return count_critical_thread(target);
	case SITE_JNI_CRITICAL_ENTRY_WAITS:
		count_critical_thread(target);
		__attribute__((fallthrough));
	case SITE_JNI_CRITICAL_BEGINS:
		return stall_begin(target, KIND(STALL_JNI_CRITICAL), 0, STALL_MAY_BE_SUMMED);
	case SITE_JNI_CRITICAL_MAY_BEGIN:
		return stall_begin(target, KIND(STALL_JNI_CRITICAL), 0,
				   STALL_MAY_BE_SUMMED | STALL_IF_CONFIRMED);
	case SITE_JNI_CRITICAL_IS_AWAITED:
		return stall_confirm(target);
	case SITE_PACING_BEGINS:
		return stall_begin(target, KIND(STALL_PACING), 0, STALL_MAY_BE_SUMMED);
	case SITE_FAILURE_BEGINS:
		return allocation_failed(target, request, true);
	case SITE_FAILURE_MAY_BEGIN:
		return blocks ? allocation_failed(target, request, true) : 0;
	case SITE_FAILURE_UNTIMED:
		return allocation_failed(target, request, false);
	default:
		return stall_end(target);
	}
}
