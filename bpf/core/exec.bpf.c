/* Tells user space a thread's exec id: a count that the kernel raises with each exec. */
#include "core/base.h"

TASK_PROGRAM(read_exec_id)
{
	struct task_struct *task = visited_task(ctx);
	__u64 id;

	if (!task)
		return 0;
	id = READ_KERNEL(task, self_exec_id);
	visit_write(ctx, &id, sizeof(id));
	return 0;
}
