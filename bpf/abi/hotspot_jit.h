/* Internal. How to read a JVM's compilations, and what is counted about them. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_JIT_H
#define GCTRACE_BPF_ABI_HOTSPOT_JIT_H

#include "abi/events.h"

/* The offsets that lead from a Method to its name and its class's. */
struct hotspot_methods {
	__u64 const_method;
	__u64 constants;
	__u64 name_index;
	__u64 pool_holder;
	__u64 pool_header_bytes;
	__u64 class_name;
	__u64 symbol_length;
	__u64 symbol_body;
};

struct hotspot_jit {
	struct hotspot_methods methods;
	/* Offsets in a CompileTask. */
	__u64 task_method;
	__u64 task_tier;
	__u64 task_osr_bci;
	__u64 task_success;

	/* The adapter's own. */
	__u32 compiling_used;
	__u32 troubled_used;
};

struct jit_key {
	__u32 target;
	__u32 zero;
	__u64 id;
};

/* A value of the `jit_troubled` map: a method that was compiled again, or failed to compile. */
struct troubled_method {
	__u64 recompiled;
	__u64 failed;
	char name[METHOD_NAME_SIZE];
};

#endif
