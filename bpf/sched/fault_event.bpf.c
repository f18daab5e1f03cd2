/* What why_fault does, for a CPU without its tracepoint: see user/arch/fault_event.h. */
#include "sched/task.h"

#ifndef PAGE_FAULT_HOOK
#include <linux/bpf_perf_event.h>

SEC("perf_event")
int why_fault_event(struct bpf_perf_event_data *fault)
{
	struct thread *thread = thread_of(current_task());

	if (thread)
		thread->fault_address = fault->addr;
	return 0;
}
#endif
