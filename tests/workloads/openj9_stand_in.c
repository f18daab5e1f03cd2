/*
 * A stand-in for OpenJ9's GC library, not a collector: empty functions under OMR's symbol names.
 * Each line of input is a list of steps, `name` or `name=number`, and each step calls one of them.
 * The answer is a JSON list of the clock before the first step and after each.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef STATUS_OFFSET
#define STATUS_OFFSET 0x3d0
#endif

struct collector {
	char before[STATUS_OFFSET];
	uint64_t status;
};

#define ENVIRONMENT "EP18MM_EnvironmentBase"
#define REQUEST ENVIRONMENT "P17MM_MemorySubSpaceP22MM_AllocateDescription"
#define GLOBAL "19MM_ParallelGlobalGC"
#define CONCURRENT "15MM_ConcurrentGC"

/* clang-format off */
#define EACH_FUNCTION(X) \
	X(request, "22MM_EnvironmentDelegate24acquireExclusiveVMAccessEv", ) \
	X(stopped, "18MM_EnvironmentBase28reportExclusiveAccessAcquireEv", ) \
	X(resuming, "18MM_EnvironmentBase28reportExclusiveAccessReleaseEv", ) \
	X(release, "22MM_EnvironmentDelegate24releaseExclusiveVMAccessEv", ) \
	X(collect, "12MM_Collector14garbageCollect" REQUEST "jP28MM_ObjectAllocationInterface" \
		   "S3_P20MM_AllocationContext", ) \
	X(percolate, "12MM_Scavenger23percolateGarbageCollect" REQUEST "15PercolateReasonj", ) \
	X(scavenge, "12MM_Scavenger13reportGCStartEP22MM_EnvironmentStandard", ) \
	X(scavenge_end, "12MM_Scavenger11reportGCEndEP22MM_EnvironmentStandard", ) \
	X(global, GLOBAL "13reportGCStart" ENVIRONMENT, ) \
	X(global_end, GLOBAL "11reportGCEnd" ENVIRONMENT, ) \
	X(mark, GLOBAL "15reportMarkStart" ENVIRONMENT, ) \
	X(mark_end, GLOBAL "13reportMarkEnd" ENVIRONMENT, ) \
	X(sweep, GLOBAL "16reportSweepStart" ENVIRONMENT, ) \
	X(sweep_end, GLOBAL "14reportSweepEnd" ENVIRONMENT, ) \
	X(compact, GLOBAL "18reportCompactStart" ENVIRONMENT, ) \
	X(compact_end, GLOBAL "16reportCompactEnd" ENVIRONMENT, ) \
	X(kickoff, CONCURRENT "23reportConcurrentKickoff" ENVIRONMENT, ) \
	X(aborted, CONCURRENT "23reportConcurrentAborted" ENVIRONMENT "21CollectionAbortReason", ) \
	X(work, CONCURRENT "14concurrentMark" REQUEST, ) \
	X(leave_off, CONCURRENT "23timeToKickoffConcurrent" ENVIRONMENT \
		     "P22MM_AllocateDescription", SWITCH_STATUS(1, 2)) \
	X(final, CONCURRENT "25concurrentFinalCollection" ENVIRONMENT "P17MM_MemorySubSpace", \
	  SWITCH_STATUS(30, 31))
/* clang-format on */

#ifdef NO_SWAP
#define SWITCH_STATUS(from, to) self->status = (to)
#else
#define SWITCH_STATUS(from, to) __sync_bool_compare_and_swap(&self->status, from, to)
#endif

#define PARAMETERS                                                                                 \
	struct collector *self, void *env, uint32_t third, void *allocation, uint32_t fifth
#define DEFINE(name, symbol, body)                                                                 \
	static void step_##name(PARAMETERS) __asm__("_ZN" symbol);                                 \
	static void step_##name(PARAMETERS)                                                        \
	{                                                                                          \
		body;                                                                              \
		__asm__ __volatile__("" ::"r"(self), "r"(env), "r"(third), "r"(allocation),        \
				     "r"(fifth));                                                  \
	}
#define ROW(name, symbol, body) { #name, step_##name },

EACH_FUNCTION(DEFINE)

static struct {
	const char *name;
	void (*volatile function)(PARAMETERS);
} steps[] = { EACH_FUNCTION(ROW) };

static struct collector collector = { .status = 1 };

/* A number is the gc code or the reason. Without one there is no allocation to satisfy. */
static void take(char *step)
{
	char *number = strchr(step, '=');
	uint32_t value = number ? (uint32_t)strtoul(number + 1, NULL, 10) : 0;

	step[strcspn(step, "=")] = '\0';
	if (!strcmp(step, "status")) {
		collector.status = value;
		return;
	}
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (!strcmp(step, steps[i].name)) {
			uint32_t third = steps[i].function == step_aborted ? value : 0;

			steps[i].function(&collector, NULL, third, number, third ? 0 : value);
			return;
		}
	}
	abort();
}

static void print_clock(const char *before)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	printf("%s%lld", before, now.tv_sec * 1000000000LL + now.tv_nsec);
}

int main(void)
{
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *step;

		print_clock("[");
		while ((step = strtok_r(rest, " \n", &rest))) {
			take(step);
			print_clock(", ");
		}
		puts("]");
		fflush(stdout);
	}
	return 0;
}
