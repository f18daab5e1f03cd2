#include "inject/placed_file.h"

#include "base/file.h"
#include "process/status.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *const directories[] = { "/tmp", "/var/tmp", "/dev/shm" };

struct placed_file {
	struct process_status owner;
	int directory_fd;
	char *name;
	char *path;
};

/* Root's own groups, kept while files are reached with another user's rights. */
typedef struct saved_groups {
	int group_count;
	gid_t *groups;
} saved_groups_t;

static bool drop_privileges(struct saved_groups *saved, const struct process_status *owner)
{
	saved->group_count = MAX(getgroups(0, NULL), 0);
	saved->groups = g_new0(gid_t, saved->group_count + 1);
	if (getgroups(saved->group_count, saved->groups) < 0 ||
	    (saved->group_count && setgroups(0, NULL) < 0))
		return false;
	setfsgid(owner->gid);
	setfsuid(owner->uid);
	/* Neither call reports a failure, but each returns the id that was in force. */
	errno = EPERM;
	return (gid_t)setfsgid(owner->gid) == owner->gid &&
	       (uid_t)setfsuid(owner->uid) == owner->uid;
}

static void restore_privileges(struct saved_groups *saved)
{
	int cause = errno;

	setfsuid(geteuid());
	setfsgid(getegid());
	if (saved->group_count)
		setgroups(saved->group_count, saved->groups);
	g_free(saved->groups);
	errno = cause;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(saved_groups_t, restore_privileges)

static bool write_all(int fd, const char *bytes, size_t size)
{
	for (ssize_t done; size; bytes += done, size -= (size_t)done) {
		done = TEMP_FAILURE_RETRY(write(fd, bytes, size));
		if (done < 0)
			return false;
	}
	return true;
}

/* NULL, or why not. */
static const char *create_in(int directory_fd, const struct placed_file *file, const void *bytes,
			     size_t size)
{
	g_auto(saved_groups_t) saved = { 0 };
	struct statvfs mount;

	if (directory_fd < 0 || fstatvfs(directory_fd, &mount) < 0)
		return g_strerror(errno);
	if (mount.f_flag & ST_NOEXEC)
		return "mounted noexec";
	if (!drop_privileges(&saved, &file->owner))
		return g_strerror(errno);

	scoped_fd fd =
		openat(directory_fd, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);

	if (fd < 0)
		return g_strerror(errno);
	if (write_all(fd, bytes, size))
		return NULL;

	const char *reason = g_strerror(errno);

	unlinkat(directory_fd, file->name, 0);
	return reason;
}

/* Without symbolic links where possible: the name in its maps is then the one that it loaded. */
static char *path_in(const struct process *process, const struct placed_file *file,
		     const char *directory)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file->directory_fd);
	g_autofree char *real = g_file_read_link(link, NULL);
	g_autofree char *path = real ? g_build_filename(real, file->name, NULL) : NULL;
	scoped_fd found = path ? process_locate(process, path, O_NOFOLLOW) : -1;

	return found >= 0 ? g_steal_pointer(&path) : g_build_filename(directory, file->name, NULL);
}

struct placed_file *placed_file_new(const struct process *process, const char *suffix,
				    const void *bytes, size_t size, struct error *err)
{
	g_autoptr(placed_file_t) file = g_new0(struct placed_file, 1);
	g_autoptr(GString) reasons = g_string_new(NULL);

	file->directory_fd = -1;
	file->name = g_strdup_printf(".%08x%08x-%s", g_random_int(), g_random_int(), suffix);
	if (!process_status(process, &file->owner, err))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		int directory_fd = process_locate(process, directories[i], O_DIRECTORY);
		const char *reason = create_in(directory_fd, file, bytes, size);

		if (!reason) {
			file->directory_fd = directory_fd;
			file->path = path_in(process, file, directories[i]);
			return g_steal_pointer(&file);
		}
		file_close(&directory_fd);
		g_string_append_printf(reasons, "%s%s: %s", i ? "; " : "", directories[i], reason);
	}
	fail(err, "it has no directory for %s (%s); restart it with -agentpath", suffix,
	     reasons->str);
	return NULL;
}

const char *placed_file_path(const struct placed_file *file)
{
	return file->path;
}

void placed_file_free(struct placed_file *file)
{
	if (file->directory_fd >= 0) {
		g_auto(saved_groups_t) saved = { 0 };

		if (drop_privileges(&saved, &file->owner))
			unlinkat(file->directory_fd, file->name, 0);
	}
	file_close(&file->directory_fd);
	g_free(file->name);
	g_free(file->path);
	g_free(file);
}
