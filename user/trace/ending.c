#include "trace/ending.h"

#include "trace/tasks.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

void ending_follow(struct target *target)
{
	const struct pause_clocks *clocks = &target->instance->clocks;
	const struct process *traced = target->instance->process;
	struct traced_process process = { 0 };

	if (!target->slot->clocks.begin_ns_at)
		target->slot->clocks = *clocks;
	__atomic_store_n(&target->slot->clocks_are_own, clocks->begin_ns_at != 0, __ATOMIC_RELEASE);

	tasks_get_value(target->kernel, "traced_processes", traced, &process);
	memmove(process.targets + 1, process.targets, sizeof(process) - sizeof(*process.targets));
	process.targets[0] = target->slot->id;
	tasks_set_value(target->kernel, "traced_processes", traced, &process);
}

uint64_t ending_time_ns(const struct target *target, uint64_t otherwise_ns)
{
	uint64_t died_ns = target->slot->died_ns;

	return died_ns ? MIN(died_ns, otherwise_ns) : otherwise_ns;
}

uint64_t ending_cpu_ns(const struct target *target)
{
	return target->slot->exited_earlier_cpu_ns + target->slot->exited_cpu_ns;
}

void ending_describe(const struct target *target, struct detach *detach)
{
	int status = (int)target->slot->exit_status;

	if (!target->slot->died_ns)
		return;
	if (!WIFSIGNALED(status)) {
		detach->exit_code = known(WEXITSTATUS(status));
		return;
	}
	detach->signal = known(WTERMSIG(status));
	detach->oom_killed = target->slot->oom_killed && WTERMSIG(status) == SIGKILL;
}
