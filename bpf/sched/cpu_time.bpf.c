#include "sched/cpu_time.h"

#define FOR_EACH_WORK(work) for (__u32(work) = 0; (work) < GCTRACE_KERNEL_WORK_COUNT; (work)++)
#define FRACTION_BITS 20

/* Takes up to `wanted_ns` out of `*left_ns`. */
static __always_inline __u64 take(__u64 *left_ns, __u64 wanted_ns)
{
	__u64 taken_ns = least(*left_ns, wanted_ns);

	*left_ns -= taken_ns;
	return taken_ns;
}

/* The threads ran side by side, so each kind of work gets its share of the wall time. */
GLOBAL(explain_kernel, struct watch *watch)
{
	__u64 *parts, total_ns, left_ns, timed_ns, fraction;

	if (!watch)
		return 0;
	parts = watch->event.why.kernel_ns;
	left_ns = watch->cpu.system_ns;
	total_ns = left_ns + watch->cpu.user_ns;
	if (total_ns < SAMPLED_NS)
		return 0;
	FOR_EACH_WORK(work)
	parts[work] = watch->cpu.kernel_ns[work];
	parts[GCTRACE_KERNEL_CGROUP_RECLAIM] = take(&left_ns, parts[GCTRACE_KERNEL_CGROUP_RECLAIM]);
	parts[GCTRACE_KERNEL_RECLAIM] = take(&left_ns, parts[GCTRACE_KERNEL_RECLAIM]);
	parts[GCTRACE_KERNEL_COMPACTION] = take(&left_ns, parts[GCTRACE_KERNEL_COMPACTION]);
	/* Those three happen inside faults. */
	timed_ns = watch->cpu.system_ns - left_ns;
	parts[GCTRACE_KERNEL_FIRST_TOUCH] -= take(&timed_ns, parts[GCTRACE_KERNEL_FIRST_TOUCH]);
	parts[GCTRACE_KERNEL_MAJOR_FAULTS] -= take(&timed_ns, parts[GCTRACE_KERNEL_MAJOR_FAULTS]);
	parts[GCTRACE_KERNEL_FIRST_TOUCH] = take(&left_ns, parts[GCTRACE_KERNEL_FIRST_TOUCH]);
	parts[GCTRACE_KERNEL_MAJOR_FAULTS] = take(&left_ns, parts[GCTRACE_KERNEL_MAJOR_FAULTS]);
	parts[GCTRACE_KERNEL_OTHER] = left_ns;

	fraction = (watch->event.why.spent.ns[GCTRACE_DELAY_RUNNING] << FRACTION_BITS) / total_ns;
	FOR_EACH_WORK(work)
	parts[work] = parts[work] * fraction >> FRACTION_BITS;
	return 0;
}

int count_kernel(struct target_slot *target, const struct explanation *why)
{
	if (!target || !why)
		return 0;
	FOR_EACH_WORK(work)
	{
		atomic_add(&target->why.kernel_ns[work], why->kernel_ns[work]);
		target->longest.kernel_ns[work] =
			greatest(target->longest.kernel_ns[work], why->kernel_ns[work]);
	}
	return 0;
}
