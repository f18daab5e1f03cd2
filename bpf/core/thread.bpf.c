#include "core/thread.h"

#include "core/task_id.h"

int thread_find(__u32 tid, struct named_thread *out)
{
	struct task_struct *self = (struct task_struct *)bpf_get_current_task();
	struct task_struct *task = task_with_id(tid);

	if (!out || !task || BPF_CORE_READ(task, tgid) != BPF_CORE_READ(self, tgid))
		return false;
	*out = (struct named_thread){ .kernel_tid = BPF_CORE_READ(task, pid) };
	return BPF_CORE_READ_STR_INTO(&out->name, task, comm) > 1;
}
