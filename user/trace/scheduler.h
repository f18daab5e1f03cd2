/*
 * The scheduler hooks of bpf/sched/ fire for every thread on the host, and ignore those that are
 * not marked. This marks a target's threads, so that its pauses are explained.
 */
#ifndef GCTRACE_TRACE_SCHEDULER_H
#define GCTRACE_TRACE_SCHEDULER_H

#include "trace/kernel.h"

/*
 * Has its threads tracked, those yet to start too, for the target in `slot`. A thread is tracked
 * once, so a second target in one process passes the first as `sibling`.
 */
bool scheduler_follow(const struct kernel *kernel, struct target_slot *slot,
		      const struct instance *instance, struct target_slot *sibling,
		      struct error *err);

/* Brings the process's delays up to now. The hooks count a sleep only when it ends. */
void scheduler_count_sleeps(const struct kernel *kernel, const struct process *process);

/* Has a pause watched from now on, unless it is already: one whose begin the hooks did not see. */
void scheduler_adopt(const struct kernel *kernel, const struct process *process,
		     const struct open_pause_query *query);
/* Explains a pause so far, and leaves its watch as it is. False if it has none. */
bool scheduler_explain(const struct kernel *kernel, const struct process *process,
		       const struct open_pause_query *query, struct explanation *out);

#endif
