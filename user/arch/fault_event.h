/*
 * Only x86-64 has a tracepoint that tells the address of a page fault. Other CPUs have the kernel's
 * software perf event for faults, which takes a descriptor for each CPU and may need more
 * privilege.
 */
#ifndef GCTRACE_ARCH_FAULT_EVENT_H
#define GCTRACE_ARCH_FAULT_EVENT_H

/* An event that fires at each fault from user space on that CPU. -1 with errno set if it fails. */
int fault_event_open(int cpu_number);
/* An errno if such events are needed and cannot be opened, else 0. The first answer stands. */
int fault_event_refusal(void);

#endif
