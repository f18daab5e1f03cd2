/*
 * Notes in a target's slot how its process ends, and with how much CPU time. Only a parent is told
 * that, and the memory that says whether a pause was open is gone before user space hears of the
 * exit.
 */
#include "core/pause.h"
#include "core/why.h"

/* BPF_PROG() declares a context that these do not need. */
#pragma clang diagnostic ignored "-Wunused-parameter"

#define SIGKILL 9

/* On the first thread of each process that has targets. User space fills it in. */
TASK_STORAGE(traced_processes, struct traced_process, MOST_PROCESSES);
FREE_WITH_TASK(exit_forget, traced_processes)

/* NULL unless the task's process is traced. */
static __always_inline struct traced_process *process_of(struct task_struct *task)
{
	struct task_struct *first = READ_KERNEL(task, group_leader);

	return task_value(&traced_processes, first);
}

/*
 * The kernel adds a thread's time to its process's sum only after this hook, and the first thread's
 * only after all others. So the sum that is read before any thread has been counted here holds just
 * those that will not be.
 */
static __always_inline void count_cpu_time(struct target_slot *target, struct task_struct *task)
{
	struct task_struct *first = READ_KERNEL(task, group_leader);
	__u64 earlier_ns = READ_KERNEL(task, signal, sum_sched_runtime);

	if (READ_KERNEL(first, exit_state))
		earlier_ns += READ_KERNEL(first, se.sum_exec_runtime);
	/* The sum must be read before the test. */
	barrier();
	if (!target->exited_cpu_ns)
		target->exited_earlier_cpu_ns = earlier_ns;
	atomic_add(&target->exited_cpu_ns, READ_KERNEL(task, se.sum_exec_runtime));
}

/* Inline, since why_dying() takes all the other frames that the verifier of Linux 6.1 allows. */
static __always_inline int note_ending(__u32 id, bool has_memory)
{
	struct task_struct *task = current_task();
	struct target_slot *target = target_by_id(id);

	if (!target || READ_KERNEL(task, self_exec_id) != target->exec_id)
		return 0;
	if (!has_memory)
		count_cpu_time(target, task);
	if (!process_is_ending(task))
		return 0;
	target->exit_status = process_exit_status(task);
	/* The kernel marks a victim a moment after it has signalled it, so every thread looks. */
	if (READ_KERNEL(task, signal, oom_mm))
		target->oom_killed = true;
	if (!target->died_ns)
		target->died_ns = bpf_ktime_get_ns();
	if (!has_memory)
		return 0;
	pause_keep_clocks(target);
	return explaining ? why_dying(target) : 0;
}

static __always_inline int note_for_each_target(bool has_memory)
{
	const struct traced_process *process = process_of(current_task());

	for (__u32 i = 0; process && i < MAX_TARGETS_IN_A_PROCESS; i++)
		note_ending(process->targets[i], has_memory);
	return 0;
}

/* However a process ends, the kernel stops its other threads with this signal. */
HOOK("signal_deliver")
int BPF_PROG(exit_signalled, int signal)
{
	return signal == SIGKILL ? note_for_each_target(true) : 0;
}

HOOK("sched_process_exit")
int BPF_PROG(exit_done)
{
	return note_for_each_target(false);
}
