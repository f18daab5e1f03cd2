#include "process/scan.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_PROCS_BYTES (32 << 20)

static uint64_t size_in(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

bool scan_proc_is_own(void)
{
	static gsize answer; /* 1 for no, 2 for yes */

	if (g_once_init_enter(&answer))
		g_once_init_leave(&answer, 1 + scan_check_proc(NULL));
	return answer == 2;
}

/* From `status`, because `stat` waits for an exec and `maps` for a page fault. */
bool scan_fingerprint(pid_t pid, struct fingerprint *out)
{
	g_autofree char *path = g_strdup_printf(
		"/proc/%d/status", scan_proc_is_own() ? pid : process_number_in_proc(pid));
	scoped_fd fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[16384]; /* the list of groups comes before the sizes */
	struct stat status;
	ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (size <= 0 || fstat(fd, &status) != 0)
		return false;
	text[size] = '\0';
	if (!strstr(text, "\nVmExe:") && (size_t)size < sizeof(text) - 1)
		return false;
	out->identity = status.st_ino;
	out->code = size_in(text, "\nVmExe:") << 40 ^ size_in(text, "\nVmLib:") << 16;
	text[strcspn(text, "\n")] = '\0';
	out->code ^= g_str_hash(text); /* its name */
	return true;
}

bool scan_is_same_process(pid_t pid, uint64_t identity)
{
	struct fingerprint now;

	return scan_fingerprint(pid, &now) && now.identity == identity;
}

static bool is_cgroup(const char *path)
{
	struct statfs filesystem;

	return g_file_test(path, G_FILE_TEST_IS_DIR) && statfs(path, &filesystem) == 0 &&
	       (filesystem.f_type == CGROUP2_SUPER_MAGIC ||
		filesystem.f_type == CGROUP_SUPER_MAGIC);
}

char *scan_find_cgroup(const char *path_or_name, struct error *err)
{
	static const char *const mounts[] = { "", "/sys/fs/cgroup", "/sys/fs/cgroup/unified",
					      "/sys/fs/cgroup/systemd", "/sys/fs/cgroup/cpu" };

	for (size_t i = 0; *path_or_name && i < G_N_ELEMENTS(mounts); i++) {
		g_autofree char *path = g_build_filename(mounts[i], path_or_name, NULL);

		if (is_cgroup(path))
			return g_canonicalize_filename(path, NULL);
	}
	fail(err, "\"%s\" is not a cgroup; give its folder, such as /sys/fs/cgroup/system.slice",
	     path_or_name);
	return NULL;
}

static void add_members(int dirfd, GArray *pids)
{
	g_autofree char *text = file_read_all(dirfd, "cgroup.procs", MAX_PROCS_BYTES, NULL);

	for (char *at = text, *end; at; at = end) {
		pid_t pid = (pid_t)strtol(at, &end, 10);

		if (end == at)
			break;
		if (pid > 0) /* 0 is one in another PID namespace */
			g_array_append_val(pids, pid);
	}
}

GArray *scan_cgroup(const char *folder)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	GQueue unread = G_QUEUE_INIT;

	for (char *path = g_strdup(folder); path; g_free(path), path = g_queue_pop_head(&unread)) {
		DIR *directory = opendir(path);

		if (!directory)
			continue;
		add_members(dirfd(directory), pids);
		for (struct dirent *entry; (entry = readdir(directory));)
			if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
			    strcmp(entry->d_name, "..") != 0)
				g_queue_push_tail(&unread,
						  g_build_filename(path, entry->d_name, NULL));
		closedir(directory);
	}
	return pids;
}

GArray *scan_descendants(pid_t ancestor)
{
	g_autoptr(GArray) all = process_list();
	g_autofree pid_t *parents = g_new(pid_t, all->len);
	GArray *found = g_array_new(FALSE, FALSE, sizeof(pid_t));

	if (!scan_proc_is_own())
		return found;
	for (guint i = 0; i < all->len; i++)
		parents[i] = process_parent(g_array_index(all, pid_t, i));
	g_array_append_val(found, ancestor);
	for (guint next = 0; next < found->len; next++) {
		for (guint i = 0; i < all->len; i++) {
			if (parents[i] != g_array_index(found, pid_t, next))
				continue;
			parents[i] = 0; /* a reused pid could close a circle */
			g_array_append_val(found, g_array_index(all, pid_t, i));
		}
	}
	return g_array_remove_index(found, 0);
}

bool scan_check_proc(struct error *err)
{
	g_autofree char *self = g_file_read_link("/proc/self", NULL);

	return (self && strtol(self, NULL, 10) == getpid()) ||
	       fail(err, "/proc belongs to another PID namespace; mount gctrace's own with "
			 "`mount -t proc proc /proc`");
}
