#include "arch/fault_event.h"

#include "arch/cpu.h"
#include "base/file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refusal;

int fault_event_open(int cpu_number)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_ADDR,
					.disabled = true,
					.exclude_kernel = true };

	return (int)syscall(SYS_perf_event_open, &attr, -1, cpu_number, -1, PERF_FLAG_FD_CLOEXEC);
}

static void try_one(void)
{
	scoped_fd event = fault_event_open(sched_getcpu());

	refusal = event < 0 ? errno : 0;
}

int fault_event_refusal(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!cpu.has_fault_tracepoint)
		pthread_once(&once, try_one);
	return refusal;
}
