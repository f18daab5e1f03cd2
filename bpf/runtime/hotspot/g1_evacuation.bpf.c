/* What G1 moved, and what it failed to move. */
#include "runtime/hotspot/evacuation.h"

#define G1_SMALLEST_REGION_BYTES (1 << 20)

struct g1_info {
	__u32 cset_regions;
	__u32 allocation_regions;
	__u64 cset_used_before;
	__u64 cset_used_after;
	__u64 allocation_regions_used_before;
	__u64 bytes_copied;
	__u32 regions_freed;
};

struct g1_failure {
	__u64 vtable;
	__u64 first_words;
	__u64 smallest_words;
	__u64 total_words;
	__u32 count;
};

static __always_inline int read_g1_info(struct target_slot *target,
					struct open_collection *collection, __u64 address)
{
	__u64 heap_bytes = gc_of(target)->heap_max_bytes;
	struct g1_info info;

	if (!READ_USER(&info, address))
		return lose(target, LOSS_BAD_POINTER);
	if (info.cset_regions > heap_bytes / G1_SMALLEST_REGION_BYTES ||
	    info.regions_freed > heap_bytes / G1_SMALLEST_REGION_BYTES ||
	    info.cset_used_before > heap_bytes || info.cset_used_after > heap_bytes ||
	    info.bytes_copied > heap_bytes)
		return disable_evacuation(target);
	collection_set(collection, FIELD(CSET_REGIONS), info.cset_regions);
	collection_set(collection, FIELD(CSET_USED_BEFORE), info.cset_used_before);
	collection_set(collection, FIELD(CSET_USED_AFTER), info.cset_used_after);
	collection_set(collection, FIELD(BYTES_COPIED), info.bytes_copied);
	collection_set(collection, FIELD(REGIONS_FREED), info.regions_freed);
	/* Some JDKs report no failed objects even then, and their number stays unknown. */
	if (info.cset_used_after) {
		collection->event.failure = GCTRACE_FAILURE_EVACUATION;
		return 0;
	}
	add(collection, FIELD(FAILED_OBJECTS), 0);
	add(collection, FIELD(FAILED_BYTES), 0);
	return 0;
}

/* There is one for each worker that failed. */
static __always_inline int read_g1_failure(struct target_slot *target,
					   struct open_collection *collection, __u64 address)
{
	struct g1_failure failure;

	if (!READ_USER(&failure, address))
		return lose(target, LOSS_BAD_POINTER);
	if (failure.total_words > gc_of(target)->heap_max_bytes / WORD_BYTES ||
	    failure.count > failure.total_words)
		return disable_evacuation(target);
	collection->event.failure = GCTRACE_FAILURE_EVACUATION;
	add(collection, FIELD(FAILED_OBJECTS), failure.count);
	add(collection, FIELD(FAILED_BYTES), failure.total_words * WORD_BYTES);
	return 0;
}

SEC("uprobe")
int BPF_KPROBE(hotspot_g1_evacuation, __u64 tracer __attribute__((unused)), __u64 address)
{
	struct target_slot *target = gc_target(ctx, GC_PART_EVACUATION);
	struct open_collection *collection = target ? gc_in_pause(target) : NULL;

	if (!collection)
		return 0;
	return uprobe_argument(ctx) == RECORD_G1_INFO
		       ? read_g1_info(target, collection, address)
		       : read_g1_failure(target, collection, address);
}
