/* What a runtime does beside its pauses, collections and stalls: status changes, compilations. */
#ifndef GCTRACE_BPF_CORE_ACTIVITY_H
#define GCTRACE_BPF_CORE_ACTIVITY_H

#include "core/target.h"

/* `from` and `to` are enum gctrace_status. */
int status_change(struct target_slot *target, __u32 from, __u32 to, __u64 now_ns);
/* The same for an adapter that keeps its own account. `since_ns` is 0 if it is not known. */
int status_report(struct target_slot *target, __u32 from, __u32 to, __u64 since_ns, __u64 now_ns);
/* The caller fills in all but the header's target and type. */
int compile_report(struct target_slot *target, struct compile_event *event);

#endif
