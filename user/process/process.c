#include "process/process.h"

#include "base/file.h"
#include "base/printable.h"
#include "base/privileges.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Room for the maps of a large ZGC heap, which run to several hundred thousand lines. */
#define MAX_PROC_FILE_BYTES (128 << 20)
/* In the flags field of /proc/PID/stat. */
#define PF_KTHREAD 0x00200000

struct process {
	pid_t pid;
	int pidfd;
	int dirfd;
	int memory; /* -1, unless this is from process_for_many_reads() */
};

/* The number in the line "KEY: NUMBER" of a file in /proc, or 0. */
static long read_field(const char *path, const char *key)
{
	g_autofree char *text = file_read_all(AT_FDCWD, path, MAX_PROC_FILE_BYTES, NULL);
	g_autofree char *label = g_strdup_printf("\n%s:", key);
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtol(line + strlen(label), NULL, 10) : 0;
}

static bool fail_gone(struct error *err)
{
	return fail(err, "no such process; `gctrace list` shows those that can be traced");
}

static bool fail_access(struct error *err, int cause)
{
	if (cause == ENOENT || cause == ESRCH)
		return fail_gone(err);
	if (cause == EACCES || cause == EPERM)
		return privileges_fail(err, "inspect the process", CAPABILITY(SYS_PTRACE));
	return fail(err, "cannot inspect the process: %s", g_strerror(cause));
}

static bool open_pidfd(struct process *process, struct error *err)
{
	g_autofree char *status = g_strdup_printf("/proc/%d/status", process->pid);
	long leader;
	int cause;

	if (process->pid <= 0)
		return fail_gone(err);
	process->pidfd = syscall(SYS_pidfd_open, process->pid, 0);
	if (process->pidfd >= 0)
		return true;
	cause = errno;
	if (cause == ENOSYS)
		return fail(err, "the kernel has no pidfd_open; gctrace needs Linux 5.10 or later");
	/* Kernels differ in the errno that they give for a thread. */
	leader = cause == EINVAL || cause == ENOENT ? read_field(status, "Tgid") : 0;
	if (leader > 0 && leader != process->pid)
		return fail(err, "that is a thread of process %ld; use -p %ld", leader, leader);
	return fail_access(err, cause == EINVAL ? ESRCH : cause);
}

/* /proc may belong to an outer PID namespace, where the process has another number. */
static long number_in_proc(int pidfd)
{
	g_autofree char *info = g_strdup_printf("/proc/self/fdinfo/%d", pidfd);

	return read_field(info, "Pid");
}

pid_t process_number_in_proc(pid_t pid)
{
	scoped_fd pidfd = (int)syscall(SYS_pidfd_open, pid, 0);

	return pidfd < 0 ? -1 : (pid_t)number_in_proc(pidfd);
}

static bool open_directory(struct process *process, struct error *err)
{
	long number = number_in_proc(process->pidfd);
	g_autofree char *path = g_strdup_printf("/proc/%ld", number);

	if (number < 0)
		return fail_gone(err);
	if (number == 0)
		return fail(err, "/proc does not show gctrace's PID namespace; "
				 "mount it with `mount -t proc proc /proc`");
	process->dirfd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (process->dirfd >= 0)
		return true;
	/* The mount option hidepid makes other users' processes look absent. */
	return fail_access(err, errno == ENOENT && !process_exited(process) ? EACCES : errno);
}

static bool check_traceable(const struct process *process, struct error *err)
{
	g_autofree char *stat = process_read_file(process, "stat", NULL);
	const char *fields = stat ? strrchr(stat, ')') : NULL;
	scoped_fd maps = -1;
	unsigned int flags;
	char state;

	if (!stat)
		return fail_access(err, errno);
	if (!fields || sscanf(fields, ") %c %*d %*d %*d %*d %*d %u", &state, &flags) != 2)
		return fail(err, "cannot parse its stat file in /proc");
	if (flags & PF_KTHREAD)
		return fail(err, "that is a kernel thread; "
				 "`gctrace list` shows the processes that can be traced");
	/* Alive now means that the directory, opened earlier, is not a successor's. */
	if (process_exited(process))
		return fail(err, "the process has exited and is a zombie; "
				 "`gctrace list` shows those that can be traced");
	if (state == 'Z')
		return fail(err, "its main thread has exited, and the kernel cannot probe such a "
				 "process; restart it and keep that thread alive");
	maps = openat(process->dirfd, "maps", O_RDONLY | O_CLOEXEC);
	return maps >= 0 || fail_access(err, errno);
}

struct process *process_open(pid_t pid, struct error *err)
{
	g_autoptr(process_t) process = g_atomic_rc_box_new(struct process);

	*process = (struct process){ .pid = pid, .pidfd = -1, .dirfd = -1, .memory = -1 };
	if (!open_pidfd(process, err) || !open_directory(process, err) ||
	    !check_traceable(process, err))
		return NULL;
	return g_steal_pointer(&process);
}

struct process *process_ref(struct process *process)
{
	return g_atomic_rc_box_acquire(process);
}

static void close_descriptors(void *data)
{
	struct process *process = data;

	file_close(&process->pidfd);
	file_close(&process->dirfd);
	file_close(&process->memory);
}

void process_unref(struct process *process)
{
	if (process)
		g_atomic_rc_box_release_full(process, close_descriptors);
}

pid_t process_pid(const struct process *process)
{
	return process->pid;
}

int process_pidfd(const struct process *process)
{
	return process->pidfd;
}

bool process_exited(const struct process *process)
{
	struct pollfd ended = { .fd = process->pidfd, .events = POLLIN };

	return TEMP_FAILURE_RETRY(poll(&ended, 1, 0)) > 0;
}

int process_dirfd(const struct process *process)
{
	return process->dirfd;
}

char *process_read_file(const struct process *process, const char *name, size_t *size)
{
	return file_read_all(process->dirfd, name, MAX_PROC_FILE_BYTES, size);
}

char *process_command(const struct process *process)
{
	size_t size = 0;
	g_autofree char *name = process_read_file(process, "comm", &size);

	/* The kernel ends the name with a newline. */
	return size ? valid_text(name, size - 1) : g_strdup("?");
}

static ino_t namespace_id(int dirfd, const char *name)
{
	struct stat status;

	return fstatat(dirfd, name, &status, 0) == 0 ? status.st_ino : 0;
}

int64_t process_clock_offset_ns(const struct process *process)
{
	/*
	 * The file describes the namespace of a process's future children. One that shares our own
	 * namespace may have made another for them, so ask about ourselves then.
	 */
	ino_t theirs = namespace_id(process->dirfd, "ns/time");
	bool shared = theirs && theirs == namespace_id(AT_FDCWD, "/proc/self/ns/time");
	g_autofree char *text =
		shared ? file_read_all(AT_FDCWD, "/proc/self/timens_offsets", 4096, NULL)
		       : process_read_file(process, "timens_offsets", NULL);
	int64_t seconds, ns;

	if (!text || sscanf(text, "monotonic %" SCNd64 " %" SCNd64, &seconds, &ns) != 2)
		return 0;
	return (uint64_t)seconds * 1000000000 + ns;
}

/* Opened for each read, because a descriptor stays with the address space that an exec drops. */
static int open_memory(const struct process *process)
{
	return openat(process->dirfd, "mem", O_RDONLY | O_CLOEXEC);
}

struct process *process_for_many_reads(const struct process *process)
{
	struct process *reader = g_atomic_rc_box_new(struct process);

	*reader = (struct process){ process->pid, -1, -1, open_memory(process) };
	return reader;
}

bool process_read(const struct process *process, uint64_t address, void *out, size_t size)
{
	if (process->memory >= 0)
		return file_read(process->memory, address, out, size);

	scoped_fd memory = open_memory(process);

	return memory >= 0 && file_read(memory, address, out, size);
}

char *process_read_text(const struct process *process, uint64_t address, size_t limit)
{
	if (process->memory >= 0)
		return file_read_text(process->memory, address, limit);

	scoped_fd memory = open_memory(process);

	return memory >= 0 ? file_read_text(memory, address, limit) : NULL;
}

int process_open_root(const struct process *process)
{
	return openat(process->dirfd, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int process_open_path(const struct process *process, const char *path)
{
	scoped_fd root = process_open_root(process);

	return root >= 0 ? file_open_in_root(root, path) : -1;
}

static int compare_pids(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

pid_t process_parent(pid_t pid)
{
	g_autofree char *status = g_strdup_printf("/proc/%d/status", pid);

	return (pid_t)read_field(status, "PPid");
}

GArray *process_list(void)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GDir) directory = g_dir_open("/proc", 0, NULL);
	const char *name;
	guint64 number;

	while (directory && (name = g_dir_read_name(directory))) {
		if (g_ascii_string_to_unsigned(name, 10, 1, INT_MAX, &number, NULL)) {
			pid_t pid = number;

			g_array_append_val(pids, pid);
		}
	}
	g_array_sort(pids, compare_pids);
	return pids;
}
