/* Threads that wait for a concurrent collector. Both probes run on the thread that waits. */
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

/* No function is entered when this wait ends, so it has no length. */
SEC("uprobe")
int BPF_KPROBE(hotspot_shenandoah_stall, __u64 controller __attribute__((unused)), __u64 request)
{
	struct target_slot *target = gc_target(ctx, GC_PART_STALLS);
	__u64 words;

	if (!target)
		return 0;
	if (!READ_USER(&words, request + REQUESTED_WORDS_OFFSET))
		return lose(target, LOSS_BAD_POINTER);
	if (!words || words >> 32) /* the largest object is an array of 2^31 longs */
		return gc_part_disable(target, GC_PART_STALLS);
	return stall_report(target, HOTSPOT_NAME(GC_NAME_ALLOCATION_FAILURE, 0), bpf_ktime_get_ns(),
			    UNKNOWN_NS, words * WORD_BYTES);
}
