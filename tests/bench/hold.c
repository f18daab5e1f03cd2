/*
 * Holds something in the kernel for a benchmark: prints "ready", and waits to be interrupted.
 *
 *   hold hooks TRACEPOINT...          a BPF program that does nothing, on each tracepoint
 *   hold probes PID FILE OFFSET...    the same on each of these instructions, in that process
 *   hold stats                        has the kernel count and time all BPF programs
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define UPROBE_TYPE_PATH "/sys/bus/event_source/devices/uprobe/type"

static int load_empty(enum bpf_prog_type type, const struct bpf_prog_load_opts *options)
{
	const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int program = bpf_prog_load(type, "empty", "Dual BSD/GPL", return_zero, 2, options);

	if (program < 0)
		err(1, "loading a program");
	return program;
}

static void attach_hook(const char *tracepoint)
{
	int id = libbpf_find_vmlinux_btf_id(tracepoint, BPF_TRACE_RAW_TP);
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_RAW_TP,
		    .attach_btf_id = (uint32_t)id);

	if (bpf_raw_tracepoint_open(NULL, load_empty(BPF_PROG_TYPE_TRACING, &options)) < 0)
		err(1, "%s", tracepoint);
}

static uint32_t uprobe_event_type(void)
{
	FILE *file = fopen(UPROBE_TYPE_PATH, "r");
	char line[16];

	if (!file || !fgets(line, sizeof(line), file))
		err(1, UPROBE_TYPE_PATH);
	fclose(file);
	return (uint32_t)strtoul(line, NULL, 10);
}

static void attach_probe(const char *pid, const char *path, const char *offset)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = uprobe_event_type(),
		.uprobe_path = (uintptr_t)path,
		.probe_offset = strtoull(offset, NULL, 0),
	};
	int event = (int)syscall(SYS_perf_event_open, &attr, strtol(pid, NULL, 10), -1, -1, 0);

	if (event < 0 ||
	    ioctl(event, PERF_EVENT_IOC_SET_BPF, load_empty(BPF_PROG_TYPE_KPROBE, NULL)) != 0)
		err(1, "%s at %s", path, offset);
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";

	if (!strcmp(what, "hooks")) {
		for (int i = 2; i < argc; i++)
			attach_hook(argv[i]);
	} else if (!strcmp(what, "probes")) {
		for (int i = 4; i < argc; i++)
			attach_probe(argv[2], argv[3], argv[i]);
	} else if (strcmp(what, "stats") != 0) {
		errx(2, "expected hooks, probes or stats");
	} else if (bpf_enable_stats(BPF_STATS_RUN_TIME) < 0) {
		err(1, "BPF statistics");
	}
	puts("ready");
	fflush(stdout);
	return pause();
}
