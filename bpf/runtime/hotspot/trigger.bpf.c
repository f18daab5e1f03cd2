/*
 * The allocation or the call that asked for a collection. Several threads may ask at once, but the
 * VM thread runs the operation of only one, and that holds its thread and its size.
 */
#include "runtime/hotspot/gc_parts.h"
#include "runtime/hotspot/requester.h"

/* A slot has a thread's id below a size in words, so that one store sets both. */
#define TID_BITS 22
#define TID_MASK ((1ULL << TID_BITS) - 1)

/* The operation that starts a cycle for a humongous object does not say how large that is. */
SEC("uprobe")
int BPF_KPROBE(hotspot_g1_humongous, __u64 heap __attribute__((unused)), __u64 words)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);
	__u64 tid = bpf_get_current_pid_tgid() & TID_MASK;

	if (target)
		gc_of(target)->triggers.humongous[tid % HUMONGOUS_SLOTS] = words << TID_BITS | tid;
	return 0;
}

/* 0 if another thread has taken the slot since. */
static __always_inline __u64 humongous_words(const struct hotspot_triggers *triggers, __u64 tid)
{
	__u64 slot = triggers->humongous[tid % HUMONGOUS_SLOTS];

	return (slot & TID_MASK) == tid ? slot >> TID_BITS : 0;
}

/* 0 if the operation is not for an allocation. */
static __always_inline __u64 requested_words(const struct hotspot_gc *gc, __u64 operation)
{
	__u64 vtable = read_user_u64(operation);

	for (__u32 i = 0; vtable && i < MAX_ALLOCATION_OPERATIONS; i++)
		if (gc->triggers.operations[i] == vtable)
			return read_user_u64(operation + gc->offsets.operation_words);
	return 0;
}

GLOBAL(gc_trigger_find, struct target_slot *target, struct open_collection *collection, __u32 cause)
{
	struct named_thread thread = {};
	const struct hotspot_gc *gc;
	__u64 operation, words;
	bool is_humongous;

	if (!target || !collection)
		return 0;
	gc = gc_of(target);
	operation = running_operation(target);
	words = requested_words(gc, operation);
	is_humongous = cause && cause == gc->triggers.humongous_cause;
	if ((!words && !is_humongous) || !requester_find(target, operation, &thread))
		return 0;
	if (!words)
		words = humongous_words(&gc->triggers, thread.kernel_tid);
	if (words >> 32) /* the largest object is an array of 2^31 longs */
		return lose(target, LOSS_BAD_VALUE);
	__builtin_memcpy(collection->event.trigger_thread, thread.name, THREAD_NAME_SIZE);
	collection->event.trigger_is_humongous = is_humongous;
	if (words)
		collection_set(collection, FIGURE_TRIGGER_BYTES, words * WORD_BYTES);
	return 0;
}

/* Under ZGC and Shenandoah the caller has no operation of its own: it wakes a GC thread. */
SEC("uprobe")
int hotspot_system_gc(struct pt_regs *ctx)
{
	struct target_slot *target = gc_target(ctx, GC_PART_COLLECTIONS);

	if (target)
		bpf_get_current_comm(gc_of(target)->triggers.gc_caller, THREAD_NAME_SIZE);
	return 0;
}

GLOBAL(gc_requester_find, struct target_slot *target, struct open_collection *collection,
       __u32 cause)
{
	struct named_thread thread = {};
	const char *caller;

	if (!target || !collection)
		return 0;
	caller = gc_of(target)->triggers.gc_caller;
	if (collection->event.gc_id & GC_ID_IN_PAUSE &&
	    requester_find(target, running_operation(target), &thread))
		__builtin_memcpy(collection->event.requester, thread.name, THREAD_NAME_SIZE);
	else if (cause == CAUSE_SYSTEM_GC)
		__builtin_memcpy(collection->event.requester, caller, THREAD_NAME_SIZE);
	return 0;
}
