/*
 * Internal. What the JVMTI agent keeps in its memory for gctrace to read, and the option that
 * asks it to count roots. An agent with no option starts its events.
 */
#ifndef GCTRACE_PROBES_JVMTI_AGENT_STATE_H
#define GCTRACE_PROBES_JVMTI_AGENT_STATE_H

#include <stdint.h>

#define AGENT_FILE "libgctrace-jvmti.so"
#define AGENT_SECTION ".gctrace.agent"
/* An agent outlives the gctrace that loaded it. Raise this with any change to this file. */
#define AGENT_LAYOUT 1

/* A decimal ticket follows, which is not 0 and comes back with the answer. */
#define AGENT_ROOTS_OPTION "roots="
#define ROOTS_MAX_REFERENCES 100000
/* jvmtiHeapReferenceKind ends at 27. Any later kind is counted under 0. */
#define ROOTS_KINDS 32
/* So that an answer is still there when others have asked meanwhile. */
#define ROOTS_SLOTS 8

struct agent_root_counts {
	uint64_t ticket; /* written last */
	uint64_t error;	 /* a jvmtiError */
	uint64_t duration_ns;
	uint64_t truncated;		  /* there were more references */
	uint64_t roots[ROOTS_KINDS];	  /* by jvmtiHeapRootKind */
	uint64_t references[ROOTS_KINDS]; /* by jvmtiHeapReferenceKind */
};

struct agent_state {
	uint64_t layout;
	uint64_t started; /* its events are on */
	uint64_t error;	  /* the jvmtiError that kept them off */
	struct agent_root_counts answers[ROOTS_SLOTS];
};

#endif
