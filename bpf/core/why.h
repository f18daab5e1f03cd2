/*
 * The hooks through which a pause gets its explanation. The core calls them, and
 * sched/explain.bpf.c defines them. Adapters have no need to.
 */
#ifndef GCTRACE_BPF_CORE_WHY_H
#define GCTRACE_BPF_CORE_WHY_H

#include "core/target.h"

/* Set by the loader. While it is 0, the verifier spends no time on bpf/sched/. */
extern const volatile __u32 explaining;

/* Returns the number of a watch, or 0 if there is none. `number` is one to use again, or 0. */
DECLARE_GLOBAL(why_begin, struct target_slot *target, __u64 number, __u64 now_ns);
DECLARE_GLOBAL(why_reached, struct target_slot *target, __u64 number, __u64 now_ns);
DECLARE_GLOBAL(why_polls, struct target_slot *target, __u64 number);
/* The next why_end() keeps the watch, and the one after it explains a rest of this length. */
DECLARE_GLOBAL(why_has_rest, struct target_slot *target, __u64 number, __u64 rest_ns);
/* For a pause that ends with no call before: the watch that the scheduler hooks opened, or a new
 * one. */
DECLARE_GLOBAL(why_catch_up, struct target_slot *target, __u64 begin_ns, __u64 reached_ns);
/* Frees the watch. Unless `event` is NULL it counts the pause, and sends it if asked to. */
int why_end(struct target_slot *target, __u64 number, struct pause_event *event, bool send);
/* The current thread is being killed, with its whole process. */
DECLARE_GLOBAL(why_dying, struct target_slot *target);

#endif
