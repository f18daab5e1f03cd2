/* Prints the nanoseconds for one turn of a loop: bare, then with one probe that nobody traces. */
#include <gctrace/probes.h>
#include <stdio.h>
#include <time.h>

#define TURNS 50000000

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
	double start_ns = now_ns(), middle_ns;

	for (uint64_t i = 0; i < TURNS; i++)
		__asm__ __volatile__("" : : "r"(i));
	middle_ns = now_ns();
	for (uint64_t i = 0; i < TURNS; i++) {
		__asm__ __volatile__("" : : "r"(i));
		GCTRACE_PHASE_BEGIN(0, i, "Phase", 0);
	}
	printf("%f %f\n", (middle_ns - start_ns) / TURNS, (now_ns() - middle_ns) / TURNS);
	return 0;
}
