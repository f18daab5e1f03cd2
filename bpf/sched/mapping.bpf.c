#include "sched/mapping.h"

#include <bpf/bpf_core_read.h>

/* A pointer to a node has the node's type in its low byte. */
#define NODE_AT(encoded) ((encoded) & ~0xffULL)
#define NODE_TYPE(encoded) ((encoded) >> 3 & 0xf)
#define NODE_LEAF 1
#define NODE_WITH_GAPS 3
#define MAX_STEPS 128

struct descent {
	__u64 address;
	__u64 node;
	__u64 slot;
	__u64 found;
};

static __always_inline __u64 word_at(__u64 base, __u64 index)
{
	__u64 word = 0;

	bpf_probe_read_kernel(&word, sizeof(word), (const __u64 *)base + index);
	return word;
}

/* Looks at one slot. Its pivot is the last address that it covers; the last slot needs none. */
static long descend(__u64 step __attribute__((unused)), struct descent *at)
{
	__u64 node = NODE_AT(at->node), type = NODE_TYPE(at->node);
	__u64 pivots = node + bpf_core_field_offset(struct maple_range_64, pivot);
	__u64 slots = node + bpf_core_field_offset(struct maple_range_64, slot);
	__u64 pivot;

	if (type == NODE_WITH_GAPS)
		slots = node + bpf_core_field_offset(struct maple_arange_64, slot);
	pivot = pivots + at->slot * sizeof(pivot) < slots ? word_at(pivots, at->slot) : 0;
	if (pivot && pivot < at->address) {
		at->slot++;
		return 0;
	}
	at->node = word_at(slots, at->slot);
	at->slot = 0;
	if (type == NODE_LEAF)
		at->found = at->node;
	return type == NODE_LEAF || !at->node;
}

int find_mapped_file(__u64 mm, __u64 address, __u64 *file)
{
	struct descent at = { .address = address };
	struct vm_area_struct *area;

	at.node = (__u64)BPF_CORE_READ((struct mm_struct *)mm, mm_mt.ma_root);
	bpf_loop(MAX_STEPS, descend, &at, 0);
	area = (struct vm_area_struct *)at.found;
	if (file && (__u64)BPF_CORE_READ(area, vm_mm) == mm &&
	    BPF_CORE_READ(area, vm_start) <= address && address < BPF_CORE_READ(area, vm_end))
		*file = (__u64)BPF_CORE_READ(area, vm_file);
	return 0;
}
