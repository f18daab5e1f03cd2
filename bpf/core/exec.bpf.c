/* Tells user space a thread's exec id: a count that the kernel raises with each exec. */
#include "core/base.h"

SEC("iter/task")
int read_exec_id(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	__u64 id;

	if (!task)
		return 0;
	id = task->self_exec_id;
	bpf_seq_write(ctx->meta->seq, &id, sizeof(id));
	return 0;
}
