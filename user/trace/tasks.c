#include "trace/tasks.h"

#include "abi/portable.h"
#include "base/file.h"
#include "base/thread.h"
#include "process/scan.h"
#include "process/threads.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ssize_t iterate(int program, enum task_scope scope, const struct process *process, void *out,
		       size_t size)
{
	union bpf_iter_link_info which = { 0 };
	LIBBPF_OPTS(bpf_link_create_opts, options, .iter_info = &which,
		    .iter_info_len = sizeof(which));

	if (scope == FIRST_THREAD)
		which.task.tid = (uint32_t)process_pid(process);
	else if (scope == EVERY_THREAD)
		which.task.pid_fd = (uint32_t)process_pidfd(process);

	scoped_fd link = bpf_link_create(program, 0, BPF_TRACE_ITER, &options);
	scoped_fd iterator = link < 0 ? -1 : bpf_iter_create(link);

	return iterator < 0 ? -1 : read(iterator, out, size);
}

struct visiting {
	int program;
	int output_map;
	char *out;
	size_t size;
	size_t used;
	int failure; /* an errno */
};

static void visit_thread(struct visiting *job, pid_t pid, pid_t tid)
{
	/* All programs write to the one value of that map. */
	static GMutex lock;
	static struct visit_output output;
	const uint32_t zero = 0;

	HOLD(&lock);

	int result = object_run(job->program, pid, tid);

	if (result >= 0)
		result = bpf_map_lookup_elem(job->output_map, &zero, &output);
	if (result >= 0 && output.size) {
		size_t taken = MIN(output.size, job->size - job->used);

		memcpy(job->out + job->used, output.bytes, taken);
		job->used += taken;
		output.size = 0;
		result = bpf_map_update_elem(job->output_map, &zero, &output, BPF_ANY);
	}
	if (result < 0)
		job->failure = -result;
}

/* 0 at the end. */
static pid_t next_id(GDir *folder)
{
	for (const char *name; (name = g_dir_read_name(folder));)
		if (g_ascii_isdigit(*name))
			return (pid_t)strtol(name, NULL, 10);
	return 0;
}

static GDir *open_folder(struct visiting *job, const char *path)
{
	GDir *folder = g_dir_open(path, 0, NULL);

	if (!folder && errno != ENOENT && errno != ESRCH)
		job->failure = errno;
	return folder;
}

/* /proc may be that of an outer PID namespace, with other numbers than the program takes. */
static void visit_threads(struct visiting *job, pid_t pid)
{
	g_autofree char *path = g_strdup_printf(
		"/proc/%d/task", scan_proc_is_own() ? pid : process_number_in_proc(pid));
	g_autoptr(GDir) threads = open_folder(job, path);

	for (pid_t number; threads && (number = next_id(threads));) {
		pid_t tid = scan_proc_is_own() ? number : thread_id_from_proc(number);

		if (tid)
			visit_thread(job, pid, tid);
	}
}

static void visit_processes(struct visiting *job)
{
	g_autoptr(GDir) processes = open_folder(job, "/proc");

	for (pid_t pid; processes && (pid = next_id(processes));)
		visit_threads(job, pid);
}

ssize_t tasks_visit(const struct kernel *kernel, const char *program, enum task_scope scope,
		    const struct process *process, void *out, size_t size)
{
	const struct bpf_program *found = kernel_program(kernel, program);

	if (bpf_program__type(found) == BPF_PROG_TYPE_TRACING)
		return iterate(bpf_program__fd(found), scope, process, out, size);

	struct visiting job = { .program = bpf_program__fd(found),
				.output_map = kernel_map_fd(kernel, "visit_output"),
				.out = out,
				.size = size };

	if (scope == EVERY_PROCESS)
		visit_processes(&job);
	else if (scope == FIRST_THREAD)
		visit_thread(&job, process_pid(process), process_pid(process));
	else if (!process_exited(process)) /* else its pid may be another's */
		visit_threads(&job, process_pid(process));
	visit_thread(&job, 0, 0);
	errno = job.failure;
	return job.failure ? -1 : (ssize_t)job.used;
}

union task_key {
	int pidfd;
	task_address address;
};

static bool find_key(const struct kernel *kernel, const struct bpf_map *map,
		     const struct process *process, union task_key *key)
{
	if (bpf_map__type(map) == BPF_MAP_TYPE_TASK_STORAGE) {
		key->pidfd = process_pidfd(process);
		return true;
	}

	ssize_t size = tasks_visit(kernel, "read_task_address", FIRST_THREAD, process,
				   &key->address, sizeof(key->address));

	if (size > 0 && !process_exited(process))
		return true;
	if (size >= 0)
		errno = ENOENT;
	return false;
}

bool tasks_get_value(const struct kernel *kernel, const char *map, const struct process *process,
		     void *value)
{
	const struct bpf_map *found = kernel_map(kernel, map);
	union task_key key;

	return find_key(kernel, found, process, &key) &&
	       bpf_map_lookup_elem(bpf_map__fd(found), &key, value) == 0;
}

bool tasks_set_value(const struct kernel *kernel, const char *map, const struct process *process,
		     const void *value)
{
	const struct bpf_map *found = kernel_map(kernel, map);
	union task_key key, again;

	if (!find_key(kernel, found, process, &key) ||
	    bpf_map_update_elem(bpf_map__fd(found), &key, value, BPF_ANY) != 0)
		return false;
	if (find_key(kernel, found, process, &again))
		return true;
	/* The task may have been freed first, and another would inherit the value. */
	bpf_map_delete_elem(bpf_map__fd(found), &key);
	errno = ENOENT;
	return false;
}
