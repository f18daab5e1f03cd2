#include "process/threads.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_STATUS_BYTES (1 << 20)

/* A thread's ids, from the namespace of /proc inwards. Empty if its status could not be read. */
static GStrv ids_in(const char *status)
{
	const char *line = status ? strstr(status, "\nNSpid:\t") : NULL;
	const char *first = line ? line + strlen("\nNSpid:\t") : "";
	g_autofree char *ids = g_strndup(first, strcspn(first, "\n"));

	return g_strsplit(ids, "\t", -1);
}

static bool has_own_id(const struct process *process, const char *tid, pid_t own_tid)
{
	g_autofree char *path = g_strconcat("task/", tid, "/status", NULL);
	g_autofree char *status = process_read_file(process, path, NULL);
	g_auto(GStrv) ids = ids_in(status);

	return *ids && strtol(ids[g_strv_length(ids) - 1], NULL, 10) == own_tid;
}

static char *find_thread(const struct process *process, pid_t own_tid)
{
	g_autofree char *same = g_strdup_printf("%d", own_tid);
	char *found = NULL;

	if (has_own_id(process, same, own_tid))
		return g_steal_pointer(&same);

	int fd = openat(process_dirfd(process), "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *tasks = fd >= 0 ? fdopendir(fd) : NULL;

	if (!tasks) {
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	for (struct dirent *task; !found && (task = readdir(tasks));)
		if (g_ascii_isdigit(*task->d_name) && has_own_id(process, task->d_name, own_tid))
			found = g_strdup(task->d_name);
	closedir(tasks);
	return found;
}

bool thread_name(const struct process *process, pid_t own_tid, char *name, size_t size)
{
	g_autofree char *tid = find_thread(process, own_tid);
	g_autofree char *path = tid ? g_strconcat("task/", tid, "/comm", NULL) : NULL;
	size_t length = 0;
	g_autofree char *text = path ? process_read_file(process, path, &length) : NULL;

	if (!text || !length)
		return false;
	text[length - 1] = '\0'; /* the kernel's newline */
	g_strlcpy(name, text, size);
	return true;
}

static GStrv read_ids(const char *status_path)
{
	g_autofree char *status = file_read_all(AT_FDCWD, status_path, MAX_STATUS_BYTES, NULL);

	return ids_in(status);
}

pid_t thread_id_from_proc(pid_t number)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", number);
	g_auto(GStrv) own = read_ids("/proc/self/status");
	g_auto(GStrv) ids = read_ids(path);
	guint depth = g_strv_length(own);

	return depth && depth <= g_strv_length(ids) ? (pid_t)strtol(ids[depth - 1], NULL, 10) : 0;
}
