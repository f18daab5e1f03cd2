/* The native code of LateThread.cs. Each function sets `has_begun` first. */
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

void spin(int milliseconds, volatile int *has_begun);
void stick(volatile int *has_begun);

static volatile sig_atomic_t is_released;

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

static void release(int number __attribute__((unused)))
{
	is_released = 1;
}

/* Prints a line when the runtime signals this thread to stop, and then spins until SIGUSR2. */
void stick(volatile int *has_begun)
{
	static const char line[] = "suspending\n";
	sigset_t request;
	int number;

	signal(SIGUSR2, release);
	sigemptyset(&request);
	sigaddset(&request, SIGRTMIN);
	sigprocmask(SIG_BLOCK, &request, NULL);
	*has_begun = 1;
	sigwait(&request, &number);
	sigprocmask(SIG_UNBLOCK, &request, NULL);
	if (write(STDOUT_FILENO, line, sizeof(line) - 1) < 0)
		return;
	while (!is_released)
		continue;
}
