/* Tells the kernel's time from the collector's, within the time that a pause's threads ran. */
#ifndef GCTRACE_BPF_SCHED_CPU_TIME_H
#define GCTRACE_BPF_SCHED_CPU_TIME_H

#include "sched/watch.h"

/* A pause must run for some ticks of the scheduler (1 to 10 ms apart) before they tell anything. */
#define SAMPLED_NS 10000000ULL
/* Even a huge page is cleared in this time. The rest of a span's system time had another cause. */
#define MAX_FAULT_NS 1000000ULL

/* Credits the pause with the ticks of a span that is closing, and had these faults. */
static __always_inline void cpu_time_add(struct task_struct *task, const struct thread *thread,
					 struct cpu_time *cpu, __u64 minor, __u64 major)
{
	__u64 user_ns = READ_KERNEL(task, utime) - thread->user_mark_ns;
	__u64 system_ns = READ_KERNEL(task, stime) - thread->system_mark_ns;
	__u64 faults_ns = least(system_ns, (minor + major) * MAX_FAULT_NS);

	/* A fault that has to reclaim or compact can take any time, and outlast its span. */
	if (cpu->kernel_ns[GCTRACE_KERNEL_COMPACTION] | cpu->kernel_ns[GCTRACE_KERNEL_RECLAIM] |
	    cpu->kernel_ns[GCTRACE_KERNEL_CGROUP_RECLAIM])
		faults_ns = system_ns;
	if (user_ns)
		atomic_add(&cpu->user_ns, user_ns);
	if (!system_ns)
		return;
	atomic_add(&cpu->system_ns, system_ns);
	/* A major fault that does not sleep, as from compressed swap, takes some ten minor ones. */
	atomic_add(major * 10 > minor ? &cpu->kernel_ns[GCTRACE_KERNEL_MAJOR_FAULTS]
				      : &cpu->kernel_ns[GCTRACE_KERNEL_FIRST_TOUCH],
		   faults_ns);
}

/* Credits the pause with the reclaim or compaction that the running thread is in, up to now. */
static __always_inline void memory_work_add(const struct thread *thread, struct watch *watch,
					    __u64 now_ns)
{
	__u64 work = thread->memory_work, from_ns = thread->memory_work_since_ns;

	barrier_var(work);
	if (!from_ns || !thread->role || work >= GCTRACE_KERNEL_WORK_COUNT)
		return;
	from_ns = greatest(from_ns, greatest(thread->since_ns, watch->begin_ns));
	atomic_add(&watch->cpu.kernel_ns[work], excess(now_ns, from_ns));
}

/* Sets the explanation's `kernel_ns`, once its time spent running is known. */
DECLARE_GLOBAL(explain_kernel, struct watch *watch);
/* Adds those to the target's. */
int count_kernel(struct target_slot *target, const struct explanation *why);

#endif
