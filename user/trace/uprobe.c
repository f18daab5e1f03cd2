#include "trace/uprobe.h"

#include "base/file.h"
#include "base/privileges.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ATTACH_UPROBE_MULTI 48
#define PERF_UPROBE_PATH "/sys/bus/event_source/devices/uprobe/type"
#define SEMAPHORE_SHIFT 32 /* within a perf event's `config` */

/* The part of union bpf_attr that BPF_LINK_CREATE reads for this link, since Linux 6.6. */
struct multi_attr {
	uint32_t program_fd;
	uint32_t target_fd;
	uint32_t attach_type;
	uint32_t link_flags;
	uint64_t path;
	uint64_t offsets;
	uint64_t semaphore_offsets;
	uint64_t cookies;
	uint32_t count;
	uint32_t flags;
	uint32_t pid;
	uint32_t padding;
};

int uprobe_multi_attach(int program_fd, const struct uprobe_sites *sites)
{
	struct multi_attr attr = {
		.program_fd = (uint32_t)program_fd,
		.attach_type = ATTACH_UPROBE_MULTI,
		.path = (uintptr_t)sites->path,
		.offsets = (uintptr_t)sites->file_offsets,
		.semaphore_offsets = (uintptr_t)sites->semaphore_offsets,
		.cookies = (uintptr_t)sites->cookies,
		.count = sites->count,
		.pid = (uint32_t)sites->pid,
	};

	return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));
}

static int open_perf_event(const struct uprobe_sites *sites, uint32_t index)
{
	g_autofree char *type = file_read_all(AT_FDCWD, PERF_UPROBE_PATH, 32, NULL);

	if (!type)
		return -1;

	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = (uint32_t)g_ascii_strtoull(type, NULL, 10),
		.config = sites->semaphore_offsets
				  ? sites->semaphore_offsets[index] << SEMAPHORE_SHIFT
				  : 0,
		.uprobe_path = (uintptr_t)sites->path,
		.probe_offset = sites->file_offsets[index],
	};

	return (int)syscall(SYS_perf_event_open, &attr, sites->pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int uprobe_perf_attach(int program_fd, const struct uprobe_sites *sites, uint32_t index)
{
	int event = open_perf_event(sites, index);

	if (event >= 0 && ioctl(event, PERF_EVENT_IOC_SET_BPF, program_fd) != 0) {
		file_close(&event);
		return -1;
	}
	return event;
}

void uprobe_prepare_for_multi(struct bpf_program *program)
{
	bpf_program__set_expected_attach_type(program, (enum bpf_attach_type)ATTACH_UPROBE_MULTI);
}

bool uprobe_is_for_multi(const struct bpf_program *program)
{
	return bpf_program__expected_attach_type(program) == ATTACH_UPROBE_MULTI;
}

/* A directory cannot be probed, so this attaches nothing; the error is the answer. */
static int error_for_directory(int program_fd, pid_t pid)
{
	const uint64_t zero = 0;
	struct uprobe_sites sites = { "/", pid, 1, &zero, &zero, NULL };

	return uprobe_multi_attach(program_fd, &sites) < 0 ? errno : 0;
}

bool uprobe_multi_works(void)
{
	const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options,
		    .expected_attach_type = (enum bpf_attach_type)ATTACH_UPROBE_MULTI);

	if (!g_strcmp0(getenv("GCTRACE_ATTACH"), "perf"))
		return false;

	int fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "Dual BSD/GPL", return_zero,
			       G_N_ELEMENTS(return_zero), &options);

	if (fd < 0)
		return false;

	/* The kernels that filter by thread, not by process, also let a negative pid through. */
	bool works = error_for_directory(fd, 0) == EBADF && error_for_directory(fd, -1) == EINVAL;

	close(fd);
	return works;
}

/* Which capability they take depends on the kernel and on perf_event_paranoid, so one is tried. */
bool uprobe_perf_works(struct error *err)
{
	if (access(PERF_UPROBE_PATH, F_OK) != 0)
		return fail(err,
			    "this kernel has no uprobes (%s is missing); boot one built with "
			    "CONFIG_UPROBE_EVENTS=y",
			    PERF_UPROBE_PATH);

	/* A directory cannot be probed, and the kernel looks at the caller's rights first. */
	const uint64_t zero = 0;
	scoped_fd event =
		open_perf_event(&(struct uprobe_sites){ "/", 0, 1, &zero, &zero, NULL }, 0);

	return event >= 0 || (errno != EACCES && errno != EPERM) ||
	       privileges_fail(err, "attach probes on this kernel", CAPABILITY(SYS_ADMIN));
}
