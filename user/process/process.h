/*
 * A process seen from outside, held by pidfd and by its /proc directory, so that a reused pid is
 * never taken for it. Nothing here stops it or writes to it. All that it returns is untrusted.
 */
#ifndef GCTRACE_PROCESS_PROCESS_H
#define GCTRACE_PROCESS_PROCESS_H

#include "base/error.h"

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct process process_t;

/* Errors do not repeat the pid; the caller puts it in front. */
struct process *process_open(pid_t pid, struct error *err);
struct process *process_ref(struct process *process);
void process_unref(struct process *process);

pid_t process_pid(const struct process *process);
/* Readable once the process has exited. */
int process_pidfd(const struct process *process);
bool process_exited(const struct process *process);
/* /proc/PID, for openat(). */
int process_dirfd(const struct process *process);

/* A file under /proc/PID, NUL-terminated, or NULL. `size` may be NULL. Free with g_free(). */
char *process_read_file(const struct process *process, const char *name, size_t *size);
/* The kernel's short name for it, as valid UTF-8. Free with g_free(). */
char *process_command(const struct process *process);
/* What its time namespace adds to CLOCK_MONOTONIC, compared with the kernel's own clock. */
int64_t process_clock_offset_ns(const struct process *process);

/* Exactly `size` bytes of its memory, or false. */
bool process_read(const struct process *process, uint64_t address, void *out, size_t size);
/* A NUL-terminated string shorter than `limit`, as valid UTF-8, or NULL. Free with g_free(). */
char *process_read_text(const struct process *process, uint64_t address, size_t limit);
/* A second handle, good only for those two. It is quicker, and its reads fail after an exec. */
struct process *process_for_many_reads(const struct process *process);

/* An unsigned number of `size` bytes in its memory, or 0 if that cannot be read. */
static inline uint64_t process_read_number(const struct process *process, uint64_t address,
					   size_t size)
{
	uint64_t value = 0;

	return process_read(process, address, &value, size) ? value : 0;
}

/* Its root directory, for file_open_in_root(), or -1 with errno set. The caller closes it. */
int process_open_root(const struct process *process);
/* A regular file, read-only, by its path inside that root; -1 with errno set. */
int process_open_path(const struct process *process, const char *path);

/* The pids that /proc shows, in ascending order, as an array of pid_t. */
GArray *process_list(void);
/* For one of those; 0 if it has gone. */
pid_t process_parent(pid_t pid);
/* A process's folder in /proc, which may be that of an outer PID namespace. Below 1 if none. */
pid_t process_number_in_proc(pid_t pid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(process_t, process_unref)

#endif
