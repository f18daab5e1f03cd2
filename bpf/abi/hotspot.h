/* Internal. What the HotSpot module tells its adapter. */
#ifndef GCTRACE_BPF_ABI_HOTSPOT_H
#define GCTRACE_BPF_ABI_HOTSPOT_H

#include "abi/hotspot_gc.h"
#include "abi/hotspot_jit.h"
#include "abi/hotspot_safepoint.h"
#include "abi/hotspot_samples.h"
#include "abi/hotspot_stacks.h"
#include "abi/provider.h"

/* A JVM is one domain. */
#define HOTSPOT_DOMAIN 0

/* A NAME_RUNTIME name of a JVM is one of these above an address in libjvm or a number. */
enum hotspot_name {
	HOTSPOT_NAME_TEXT,	     /* the address of a string */
	HOTSPOT_NAME_OPERATION_TYPE, /* an index into VM_Operation::_names */
	HOTSPOT_NAME_OPERATION_CODE, /* the address of an operation's type() method */
	HOTSPOT_NAME_OPERATION_TEXT, /* the address of what its name() returns */
	HOTSPOT_NAME_NO_OPERATION,
};

#define HOTSPOT_NAME_BITS 48
#define HOTSPOT_NAME_VALUE(name) ((name) & ((1ULL << HOTSPOT_NAME_BITS) - 1))
#define HOTSPOT_NAME(kind, value)                                                                  \
	((__u64)(kind) << HOTSPOT_NAME_BITS | HOTSPOT_NAME_VALUE((__u64)(value)))

struct hotspot_state {
	struct provider_state agent; /* first, where the provider's adapter looks */
	struct hotspot_jit jit;
	struct hotspot_stacks stacks;
	struct hotspot_samples samples;
	struct hotspot_safepoints safepoints;
	struct hotspot_requesters requesters;
	struct hotspot_gc gc;
};

#endif
