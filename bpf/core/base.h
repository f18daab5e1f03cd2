/* What every BPF file starts from: the kernel's types, libbpf's helpers, and reading a target. */
#ifndef GCTRACE_BPF_CORE_BASE_H
#define GCTRACE_BPF_CORE_BASE_H

#include "core/compat.h"

/* The loader sizes the first from the target limit. The second is never used. */
#define BPF_USDT_MAX_SPEC_CNT 1
#define BPF_USDT_MAX_IP_CNT 1
#include <bpf/usdt.bpf.h>

/* Declares a map that holds just one value, which value_of() finds. */
#define ONE_VALUE(name, value_type)                                                                \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_ARRAY);                                                  \
		__uint(max_entries, 1);                                                            \
		__type(key, __u32);                                                                \
		__type(value, value_type);                                                         \
	} name SEC(".maps")

static __always_inline void *value_of(void *map)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(map, &zero);
}

/* Reads one value from the traced process. True if it could. */
#define READ_USER(into, address)                                                                   \
	(bpf_probe_read_user(into, sizeof(*(into)), (const void *)(address)) == 0)

/* 0 if it cannot be read. */
static __always_inline __u64 read_user_u64(__u64 address)
{
	__u64 value;

	return READ_USER(&value, address) ? value : 0;
}

/* An argument of a SEC("usdt") program, or 0. */
static __always_inline __u64 usdt_value(struct pt_regs *ctx, __u64 index)
{
	long value = 0;

	bpf_usdt_arg(ctx, index, &value);
	return value;
}

#endif
