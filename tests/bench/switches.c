/*
 * Times context switches between two processes on one CPU, for bench_scheduler.py.
 *
 *   switches          prints the nanoseconds for a switch and its wake-up
 *   switches hooks    holds scheduler hooks that do nothing, until it is interrupted
 *   switches stats    has the kernel time all BPF programs, until it is interrupted
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BATCHES 60
#define ROUND_TRIPS 500

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The quickest batch is the one that nothing else disturbed. */
static void time_switches(void)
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
		return;
	}
	for (int batch = 0; batch < BATCHES; batch++) {
		uint64_t start_ns = now_ns();

		for (int trip = 0; trip < ROUND_TRIPS; trip++)
			if (write(there[1], &token, 1) != 1 || read(back[0], &token, 1) != 1)
				err(1, "round trip");

		uint64_t took_ns = now_ns() - start_ns;

		least_ns = took_ns < least_ns ? took_ns : least_ns;
	}
	printf("%.1f\n", (double)least_ns / (2 * ROUND_TRIPS));
}

static void attach_empty_hook(const char *tracepoint)
{
	const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int id = libbpf_find_vmlinux_btf_id(tracepoint, BPF_TRACE_RAW_TP);
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_RAW_TP,
		    .attach_btf_id = (uint32_t)id);
	int program = bpf_prog_load(BPF_PROG_TYPE_TRACING, "empty", "Dual BSD/GPL", return_zero, 2,
				    &options);

	if (program < 0 || bpf_raw_tracepoint_open(NULL, program) < 0)
		err(1, "%s", tracepoint);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		time_switches();
		return 0;
	}
	if (!strcmp(argv[1], "hooks")) {
		attach_empty_hook("sched_switch");
		attach_empty_hook("sched_waking");
	} else if (bpf_enable_stats(BPF_STATS_RUN_TIME) < 0) {
		err(1, "BPF statistics");
	}
	puts("ready");
	fflush(stdout);
	return pause();
}
