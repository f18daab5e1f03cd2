#include "process/machine.h"

#include "base/clock.h"

#include <sched.h>
#include <sys/sysinfo.h>

#define MAX_CPUS 8192

void machine_describe(const struct process *process, struct machine *machine)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	struct sysinfo totals;

	if (sched_getaffinity(process_pid(process), sizeof(allowed), allowed) == 0)
		machine->cpus = known((uint64_t)CPU_COUNT_S(sizeof(allowed), allowed));
	if (sysinfo(&totals) != 0)
		return;
	machine->memory_bytes = known((uint64_t)totals.totalram * totals.mem_unit);
	machine->swap_bytes = known((uint64_t)totals.totalswap * totals.mem_unit);
}

uint64_t process_cpu_ns(const struct process *process)
{
	struct timespec time;
	clockid_t clock;

	/* If it is still there, the pid was its own. */
	if (clock_getcpuclockid(process_pid(process), &clock) != 0 ||
	    clock_gettime(clock, &time) != 0 || process_exited(process))
		return 0;
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}
