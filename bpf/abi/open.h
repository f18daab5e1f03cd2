/*
 * Internal. The pauses and stalls that have begun and not ended, and the sums of short stalls. No
 * event tells of these, so user space reads them from the maps.
 */
#ifndef GCTRACE_BPF_ABI_OPEN_H
#define GCTRACE_BPF_ABI_OPEN_H

#include "abi/events.h"

struct pause_key {
	__u32 target;
	__u32 zero;
	__u64 domain;
};

/* An adapter may set `event.operation`, `.gc` and `.requester` at any time. */
struct open_pause {
	__u64 begin_ns;	  /* 0 if not seen */
	__u64 reached_ns; /* 0 if not seen */
	__u64 watch;	  /* from why_begin() */
	struct pause_event event;
};

#define MAX_OPEN_STALLS 1024
#define MAX_STALL_SUMS 256

struct stall_key {
	__u32 target;
	__u32 tid;
};

enum stall_flags {
	/* If it is short, it is added to its thread's sum, and gets no event of its own. */
	STALL_MAY_BE_SUMMED = 1,
	/* It counts only if stall_confirm() is called meanwhile, on any thread. */
	STALL_IF_CONFIRMED = 2,
};

struct open_stall {
	struct stall_event event; /* all but its length */
	__u64 flags;
};

static inline int stall_is_real(const struct open_stall *stall, const struct target_slot *target)
{
	return !(stall->flags & STALL_IF_CONFIRMED) ||
	       target->stall_confirmed_ns >= stall->event.header.start_ns;
}

struct stall_sum_key {
	__u32 target;
	__u32 zero;
	__u64 kind;
	char thread[THREAD_NAME_SIZE]; /* empty for the threads that there was no room for */
};

/* Since the attach. User space reports what they have grown by. */
struct stall_sum {
	__u64 count;
	__u64 sum_ns;
};

#endif
