/*
 * probe_flood THREADS COUNT: after a line of input, each thread reports COUNT stalls as fast as it
 * can. Their lengths are a formula, so a test knows every one.
 */
#include <gctrace/probes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_THREADS 16

GCTRACE_DEFINE_RUNTIME("flood", "1.0", "none");

static uint64_t count;

static void *flood(void *unused)
{
	for (uint64_t i = 0; i < count; i++)
		GCTRACE_STALL("Flood", (1000 + i % 1000) << (i % 19), i + 1);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	unsigned long thread_count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;

	if (!thread_count || thread_count > MAX_THREADS)
		return 2;
	count = strtoull(argv[2], NULL, 10);
	setvbuf(stdout, NULL, _IOLBF, 0);
	puts("ready");
	getchar();
	for (unsigned long i = 0; i < thread_count; i++)
		if (pthread_create(&threads[i], NULL, flood, NULL))
			return 1;
	for (unsigned long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
