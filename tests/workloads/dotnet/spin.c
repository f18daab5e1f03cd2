/* The native code of LateThread.cs. */
#include <stdint.h>
#include <time.h>

void spin(int milliseconds, volatile int *has_begun);

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void spin(int milliseconds, volatile int *has_begun)
{
	int64_t end_ms = now_ms() + milliseconds;

	*has_begun = 1;
	while (now_ms() < end_ms)
		continue;
}
