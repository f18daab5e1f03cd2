/*
 * A process that nobody traces, but that passes gctrace's hooks. It prints the nanoseconds for
 *
 *   bystander switch    a context switch between two processes on one CPU, with its wake-up
 *   bystander fault     the cheapest page fault: a read of untouched memory
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define BATCHES 60
#define ROUND_TRIPS 500
/* Less than a huge page, so that each takes a fault of its own. */
#define PAGES 256

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The quickest batch is the one that nothing else disturbed. */
static void keep_quickest(uint64_t *least_ns, uint64_t start_ns)
{
	uint64_t took_ns = now_ns() - start_ns;

	*least_ns = took_ns < *least_ns ? took_ns : *least_ns;
}

static double switch_ns(void)
{
	uint64_t least_ns = UINT64_MAX;
	int there[2], back[2];
	char token = 0;

	if (pipe(there) != 0 || pipe(back) != 0)
		err(1, "pipe");
	if (fork() == 0) {
		close(there[1]);
		while (read(there[0], &token, 1) == 1 && write(back[1], &token, 1) == 1)
			continue;
		_exit(0);
	}
	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t start_ns = now_ns();

		for (int trip = 0; trip < ROUND_TRIPS; trip++)
			if (write(there[1], &token, 1) != 1 || read(back[0], &token, 1) != 1)
				err(1, "round trip");
		keep_quickest(&least_ns, start_ns);
	}
	return (double)least_ns / (2 * ROUND_TRIPS);
}

static double fault_ns(void)
{
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE), size = PAGES * page_size;
	char *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t least_ns = UINT64_MAX;

	if (memory == MAP_FAILED)
		err(1, "mmap");
	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t start_ns = now_ns();

		for (size_t at = 0; at < size; at += page_size)
			(void)*(volatile char *)&memory[at];
		keep_quickest(&least_ns, start_ns);
		if (madvise(memory, size, MADV_DONTNEED) != 0)
			err(1, "madvise");
	}
	return (double)least_ns / PAGES;
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";

	if (!strcmp(what, "switch"))
		printf("%.1f\n", switch_ns());
	else if (!strcmp(what, "fault"))
		printf("%.1f\n", fault_ns());
	else
		errx(2, "expected switch or fault");
	return 0;
}
