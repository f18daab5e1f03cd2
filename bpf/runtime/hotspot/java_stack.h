/* Copying the top of the stack of a Java thread that is in the JVM. User space unwinds it. */
#ifndef GCTRACE_BPF_RUNTIME_HOTSPOT_JAVA_STACK_H
#define GCTRACE_BPF_RUNTIME_HOTSPOT_JAVA_STACK_H

#include "abi/hotspot_stacks.h"
#include "core/base.h"

/* The end of the thread's stack if `address` is in it, else 0. */
static __always_inline __u64 stack_end(const struct java_stack_offsets *offsets, __u64 thread,
				       __u64 address)
{
	__u64 end = read_user_u64(thread + offsets->stack_base);
	__u64 size = read_user_u64(thread + offsets->stack_size);

	return address < end && end - address <= size ? end : 0;
}

static __always_inline struct java_frame last_java_frame(const struct java_stack_offsets *offsets,
							 __u64 thread)
{
	return (struct java_frame){ read_user_u64(thread + offsets->last_sp),
				    read_user_u64(thread + offsets->last_pc),
				    read_user_u64(thread + offsets->last_fp) };
}

/* Where a copy begins. It has the word below the frame too. */
static __always_inline __u64 stack_copy_address(const struct java_frame *top)
{
	return (top->sp - sizeof(__u64)) & -(__u64)STACK_PIECE_BYTES;
}

/* Copies at most `limit` bytes, from the copy's `top` to `end`, and returns how many. */
static __always_inline __u64 stack_copy_fill(struct stack_copy *copy, __u64 end, __u64 limit)
{
	__u64 address = stack_copy_address(&copy->top), size = 0;

	/* In pieces, since one page that was never touched fails a whole read. */
	for (; size < limit && address + size < end; size += STACK_PIECE_BYTES)
		if (bpf_probe_read_user(copy->bytes + size, STACK_PIECE_BYTES,
					(const void *)(address + size)))
			break;
	copy->address = address;
	copy->size = size;
	return size;
}

#endif
