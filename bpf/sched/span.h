/*
 * A span is a stretch that one thread spent in one state, such as running or waiting for a disk.
 * When it ends during a pause, these add its length to the causes of that pause, in a way that
 * depends on whether the thread is the coordinator, a worker or neither (see watch.h).
 */
#ifndef GCTRACE_BPF_SCHED_SPAN_H
#define GCTRACE_BPF_SCHED_SPAN_H

#include "sched/watch.h"

/*
 * Closes the thread's span. Its first `first_ns` were spent in the state `first`. Returns true if
 * the caller should describe it in `thread->wait`, whose times and cause are then set.
 */
int span_close(struct thread *thread, struct watch *watch, __u32 first, __u64 first_ns,
	       __u64 now_ns);
/* Credits the coordinator with the time from the end of its last span. */
int coordinator_spent(struct watch *watch, __u32 state, __u64 to_ns);
/* Leaves the coordinator's time between two recent moments in `watch->sum`. */
int history_sum(struct watch *watch, __u64 from_ns, __u64 to_ns);
/* The current thread has stopped, or said that it has. It had been running since `ran_ns`. */
int thread_arrived(struct thread *thread, struct watch *watch, __u64 ran_ns, __u64 now_ns);

#endif
