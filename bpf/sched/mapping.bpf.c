#include "sched/mapping.h"

/* A pointer to a node has the node's type in its low byte. */
#define NODE_AT(encoded) ((encoded) & ~0xffULL)
#define NODE_TYPE(encoded) ((encoded) >> 3 & 0xf)
#define NODE_LEAF 1
#define NODE_WITH_GAPS 3
#define MAX_STEPS 128
/* Enough for a million mappings. */
#define MAX_RB_DEPTH 40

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
	/* An older verifier looks at a step even if nothing calls it. */
	if (!mappings_are_in_maple_tree())
		return 1;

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
LONG_LOOP(descend)

static __always_inline struct vm_area_struct *in_maple_tree(struct mm_struct *mm, __u64 address)
{
	LOOP_CONTEXT(struct descent, at);

	if (!at)
		return NULL;
	at->address = address;
	at->node = (__u64)BPF_CORE_READ(mm, mm_mt.ma_root);
	long_loop(MAX_STEPS, MAX_STEPS, descend, at);
	return (struct vm_area_struct *)at->found;
}

static __always_inline struct vm_area_struct *in_rb_tree(struct mm_struct *mm, __u64 address)
{
	struct rb_node *node = BPF_CORE_READ(mm, mm_rb.rb_node);

	for (__u32 depth = 0; node && depth < MAX_RB_DEPTH; depth++) {
		struct vm_area_struct *area =
			(void *)((char *)node -
				 bpf_core_field_offset(struct vm_area_struct, vm_rb));

		if (address < BPF_CORE_READ(area, vm_start))
			node = BPF_CORE_READ(node, rb_left);
		else if (address >= BPF_CORE_READ(area, vm_end))
			node = BPF_CORE_READ(node, rb_right);
		else
			return area;
	}
	return NULL;
}

int find_mapped_file(__u64 mm, __u64 address, __u64 *file)
{
	struct vm_area_struct *area = mappings_are_in_maple_tree()
					      ? in_maple_tree((struct mm_struct *)mm, address)
					      : in_rb_tree((struct mm_struct *)mm, address);

	if (file && (__u64)BPF_CORE_READ(area, vm_mm) == mm &&
	    BPF_CORE_READ(area, vm_start) <= address && address < BPF_CORE_READ(area, vm_end))
		*file = (__u64)BPF_CORE_READ(area, vm_file);
	return 0;
}
