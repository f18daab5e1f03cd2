/* The functions behind the portable half of compat.h. The usual object has none of this. */
#include "core/task_id.h"

#include <asm/unistd.h>

#define TRIES_IN_A_SPIN 128
#define SMALLEST_STACK_BYTES (16 << 10)
#define LARGEST_STACK_BYTES (128 << 10)
/* Some kernels for x86-64 leave this much free above the registers. */
#define STACK_PADDING_BYTES 16

const volatile __u32 kernel_has_cookies SEC(".rodata.cookies");
__u64 registers_offset;

int lock_try(__u64 address)
{
	return bpf_map_update_elem(&held_words, &address, &address, BPF_NOEXIST) == 0;
}

int lock_release(__u64 address)
{
	return bpf_map_delete_elem(&held_words, &address) == 0;
}

int lock_spin(__u64 address)
{
#pragma nounroll
	for (__u32 i = 0; i < TRIES_IN_A_SPIN; i++)
		if (bpf_map_update_elem(&held_words, &address, &address, BPF_NOEXIST) == 0)
			return true;
	return false;
}

/* By now the thread's id may be that of another process's. */
struct task_struct *visited_task(const struct task_visit *visit)
{
	struct task_struct *task = visit->tid ? task_with_id(visit->tid) : NULL;

	return task && BPF_CORE_READ(task, group_leader) == task_with_id(visit->pid) ? task : NULL;
}

/* Writes the task's key in the maps that stand in for task storage. */
TASK_PROGRAM(read_task_address)
{
	task_address task = (task_address)visited_task(ctx);

	if (task)
		visit_write(ctx, &task, sizeof(task));
	return 0;
}

/* Whether these are the registers of the call to bpf() that is running this program. */
static __always_inline bool are_callers_registers(struct task_struct *task, __u64 offset)
{
	struct pt_regs___kernel *saved = (void *)((char *)BPF_CORE_READ(task, stack) + offset);

	if (SYSCALL_NUMBER(saved) != __NR_bpf ||
	    (__u32)SYSCALL_FIRST_ARGUMENT(saved) != BPF_PROG_TEST_RUN)
		return false;
	registers_offset = offset;
	return true;
}

/*
 * The loader runs it on its own thread. The types may have come from a file, so it compares what
 * they lead to with what the helpers say. Then it finds the saved registers, at the top of a stack
 * whose size no type tells.
 */
TASK_PROGRAM(check_types)
{
	struct task_struct *task = current_task();
	__u64 ids = bpf_get_current_pid_tgid(), name[2] = {}, told_name[2] = {};

	bpf_get_current_comm(told_name, sizeof(told_name));
	bpf_probe_read_kernel_str(name, sizeof(name), task->comm);
	if (visited_task(ctx) != task || BPF_CORE_READ(task, pid) != (int)ids ||
	    BPF_CORE_READ(task, tgid) != (int)(ids >> 32) || name[0] != told_name[0])
		return TYPES_DIFFER;
	for (__u64 size = SMALLEST_STACK_BYTES; size <= LARGEST_STACK_BYTES; size *= 2) {
		__u64 offset = size - bpf_core_type_size(struct pt_regs___kernel);

		if (are_callers_registers(task, offset) ||
		    are_callers_registers(task, offset - STACK_PADDING_BYTES))
			return TYPES_MATCH;
	}
	return TYPES_MATCH_WITHOUT_REGISTERS;
}
