/*
 * The state behind the explanation of a pause. docs/long-pauses.md has the rule.
 *
 * Every thread of a target is tracked: its life is a row of spans, each spent in one state, which
 * the scheduler hooks close. While a pause is open it has a watch, and a closed span is credited to
 * it by the thread's role. The coordinator is the thread that began the pause, and a worker is any
 * thread that the coordinator or a worker wakes from a futex. No step ever walks the threads.
 */
#ifndef GCTRACE_BPF_SCHED_WATCH_H
#define GCTRACE_BPF_SCHED_WATCH_H

#include "core/clocks.h"

#define IS_IDLE(state) ((state) >= GCTRACE_DELAY_COUNT)
#define FOR_EACH_CAUSE(cause) for (__u32(cause) = 0; (cause) < GCTRACE_DELAY_COUNT; (cause)++)

/* A shorter wait counts, but is not worth describing. */
#define LONG_WAIT_NS 500000ULL
/* A coordinator that polls for the last thread notices it within this time. */
#define POLL_NS 2500000ULL
#define MAX_CGROUP_DEPTH 10
#define QUOTA_LEVELS 4
#define HISTORY_SPANS 32

enum role {
	ROLE_NONE,
	ROLE_WORKER,
	ROLE_COORDINATOR,
};

/*
 * The CPU time of a pause's threads. The scheduler's tick samples the first two, and the faults get
 * the system time of the spans that they were in. Reclaim and compaction are timed exactly.
 */
struct cpu_time {
	__u64 user_ns;
	__u64 system_ns;
	__u64 kernel_ns[GCTRACE_KERNEL_WORK_COUNT];
};

struct thread {
	__u32 owner; /* a target id */
	__u32 state;
	__u64 since_ns;

	/* Counters as they were at `since_ns`. */
	__u64 stolen_mark_ns;
	__u64 throttled_marks_ns[QUOTA_LEVELS];
	__u64 waited_mark_ns;
	__u64 minor_faults_mark;
	__u64 major_faults_mark;
	__u64 user_mark_ns;
	__u64 system_mark_ns;
	__u64 fault_address;

	/* The reclaim or compaction that it is in: see memory.bpf.c. */
	__u64 memory_work;	    /* enum gctrace_kernel_work */
	__u64 memory_work_since_ns; /* 0 if it is in none */

	__u32 role;
	__u32 watch;
	__u64 reads_clocks; /* it has ended a pause by the target's struct pause_clocks */
	__u64 role_ns; /* the watch's `begin_ns` for a coordinator, its `work_ns` for a worker */

	__u64 pause_ns; /* the `begin_ns` of the pause that the rest is about */
	struct spent spent;
	struct wait wait;
};

struct span {
	__u64 from_ns;
	__u64 to_ns;
	__u64 state;
};

struct watch {
	__u64 begin_ns;	  /* 0 if the watch is free */
	__u64 reached_ns; /* or 0 */
	__u64 work_ns;	  /* since when workers count */
	__u32 index;
	__u32 keeping; /* a lock on the waits */

	/* The coordinator. */
	__u64 since_ns;
	__u32 state;
	__u8 has_waited;
	__u8 has_only_run;
	__u8 is_adopted;  /* opened by user space, after the begin of its pause */
	__u8 has_waits;	  /* while it is not set, those of `event` are empty and need no look */
	__u64 wait_clock; /* see waited_ns() */
	__u64 span_count;
	struct spent own;
	struct spent head; /* its delays before it first waited for another thread */

	__u64 minor_faults; /* of all threads with a role */
	__u64 major_faults;
	struct cpu_time cpu; /* and their time */
	__u64 suspects;	     /* threads that had not stopped when the pause was cut off */
	struct spent work;   /* the workers' time while the coordinator waited */
	__u64 polls;	     /* see pause_polls_workers() */
	__u64 worker_name[THREAD_NAME_SIZE / 8]; /* if so, that of the coordinator too */
	struct spent slowest;	/* and the delays of the worker that has had the most */
	__u64 earlier_delay_ns; /* and the pause's, before its work began */
	__u64 rest_ns;		/* see pause_end_late() */
	__u64 is_in_rest;
	struct spent sum; /* the result of history_sum() */

	/* The thread that arrived last. */
	__u64 arrived_ns;
	struct spent late;
	struct spent stopping; /* the coordinator's time until the pause was reached */
	struct spent gap;      /* and the part of it after the arrival */
	char late_name[THREAD_NAME_SIZE];
	struct wait late_wait;

	/* What watch_divide() has set aside for the rest. */
	struct spent rest;
	__u64 rest_wait_ns[WAIT_COUNT];
	__u64 rest_holder_count;

	struct wait newest; /* the coordinator's, which may turn out to lie after the end */
	struct span history[HISTORY_SPANS];
	struct explained_pause_event event;
};

#define CLEAR_BETWEEN(watch, first, end)                                                           \
	__builtin_memset(&(watch)->first, 0,                                                       \
			 offsetof(struct watch, end) - offsetof(struct watch, first))

TASK_STORAGE(threads, struct thread, MOST_THREADS);

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, WATCHES_FOR_ONE_TARGET);
	__type(key, __u32);
	__type(value, struct watch);
} watches SEC(".maps") __weak;

/* What open.bpf.c works on. */
ONE_VALUE(copied_watch, struct watch) __weak;
ONE_VALUE(copied_thread, struct thread) __weak;

LIVES_IN_ARRAY(struct watch, watches, copied_watch)
LIVES_IN_ARRAY(struct explanation, watches, copied_watch, targets)
LIVES_IN_HASH_OR_COPY(struct thread, threads, copied_thread)

static __always_inline __u64 least(__u64 a, __u64 b)
{
	return a < b ? a : b;
}

static __always_inline __u64 greatest(__u64 a, __u64 b)
{
	return a > b ? a : b;
}

/* a - b, or 0 if that would be negative. */
static __always_inline __u64 excess(__u64 a, __u64 b)
{
	return greatest(a, b) - b;
}

static __always_inline struct watch *watch_at(__u32 owner, __u32 index)
{
	__u32 key = TARGET_SLOT(owner) * WATCHES_FOR_ONE_TARGET + index % WATCHES_FOR_ONE_TARGET;

	return bpf_map_lookup_elem(&watches, &key);
}

static __always_inline bool has_role_in(const struct thread *thread, const struct watch *watch)
{
	return watch->begin_ns &&
	       thread->role_ns == (thread->role == ROLE_WORKER ? watch->work_ns : watch->begin_ns);
}

/* watch_of(), for a caller that has looked the thread's owner up. */
static __always_inline struct watch *watch_in(const struct target_slot *owner,
					      struct thread *thread)
{
	struct watch *watch;

	if (!owner)
		return NULL;
	if (thread->role) {
		watch = watch_at(thread->owner, thread->watch);
		if (watch && has_role_in(thread, watch))
			return watch;
		thread->role = ROLE_NONE;
	}
	watch = watch_at(thread->owner, owner->newest_watch);
	return watch && watch->begin_ns >= owner->live_since_ns ? watch : NULL;
}

/* The open pause that concerns the thread, or NULL. A role in an earlier pause ends here. */
static __always_inline struct watch *watch_of(struct thread *thread)
{
	return watch_in(target_by_id(thread->owner), thread);
}

/*
 * How long the coordinator has waited in futexes so far. Workers read it from other CPUs, so it is
 * one word: the total or, with the low bit set, the total less the start of a wait under way.
 */
static __always_inline __u64 waited_ns(const struct watch *watch, __u64 now_ns)
{
	__s64 clock = (__s64) * (volatile __u64 *)&watch->wait_clock;

	return (clock >> 1) + (clock & 1 ? now_ns : 0);
}

static __always_inline void wait_clock_set(struct watch *watch, bool waiting, __u64 now_ns)
{
	__u64 total_ns = waited_ns(watch, now_ns);

	watch->wait_clock = waiting ? (total_ns - now_ns) << 1 | 1 : total_ns << 1;
}

#endif
