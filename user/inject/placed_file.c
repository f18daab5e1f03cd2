#include "inject/placed_file.h"

#include "base/file.h"
#include "inject/as_user.h"

#include <errno.h>
#include <fcntl.h>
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

struct creation {
	const struct placed_file *file;
	int directory_fd;
	const void *bytes;
	size_t size;
};

static bool write_all(int fd, const char *bytes, size_t size)
{
	for (ssize_t done; size; bytes += done, size -= (size_t)done) {
		done = TEMP_FAILURE_RETRY(write(fd, bytes, size));
		if (done < 0)
			return false;
	}
	return true;
}

static bool create(void *data)
{
	const struct creation *creation = data;
	const char *name = creation->file->name;
	scoped_fd fd =
		openat(creation->directory_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);

	if (fd < 0)
		return false;
	if (write_all(fd, creation->bytes, creation->size))
		return true;

	int cause = errno;

	unlinkat(creation->directory_fd, name, 0);
	errno = cause;
	return false;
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

/* Takes `name`. */
static struct placed_file *not_yet_placed(const struct process *process, char *name,
					  struct error *err)
{
	g_autoptr(placed_file_t) file = g_new0(struct placed_file, 1);

	file->directory_fd = -1;
	file->name = name;
	return process_status(process, &file->owner, err) ? g_steal_pointer(&file) : NULL;
}

/* False with errno set: ENOEXEC if there are bytes, and code cannot be run from there. */
static bool place(struct placed_file *file, const struct process *process, const char *directory,
		  const void *bytes, size_t size)
{
	scoped_fd directory_fd = process_locate(process, directory, O_DIRECTORY);
	struct statvfs mount;

	if (directory_fd < 0 || fstatvfs(directory_fd, &mount) < 0)
		return false;
	if (size && mount.f_flag & ST_NOEXEC) {
		errno = ENOEXEC;
		return false;
	}
	if (!as_user(&file->owner, create, &(struct creation){ file, directory_fd, bytes, size }))
		return false;
	file->directory_fd = g_steal_fd(&directory_fd);
	file->path = path_in(process, file, directory);
	return true;
}

struct placed_file *placed_file_new(const struct process *process, const char *suffix,
				    const void *bytes, size_t size, struct error *err)
{
	char *name = g_strdup_printf(".%08x%08x-%s", g_random_int(), g_random_int(), suffix);
	g_autoptr(placed_file_t) file = not_yet_placed(process, name, err);
	g_autoptr(GString) reasons = g_string_new(NULL);

	if (!file)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		if (place(file, process, directories[i], bytes, size))
			return g_steal_pointer(&file);
		g_string_append_printf(reasons, "%s%s: %s", i ? "; " : "", directories[i],
				       errno == ENOEXEC ? "mounted noexec" : g_strerror(errno));
	}
	fail(err, "it has no directory for %s (%s); restart it with -agentpath", suffix,
	     reasons->str);
	return NULL;
}

struct placed_file *placed_file_empty(const struct process *process, const char *directory,
				      const char *name)
{
	struct placed_file *file = not_yet_placed(process, g_strdup(name), NULL);

	if (file && place(file, process, directory, NULL, 0))
		return file;

	int cause = file ? errno : ESRCH;

	g_clear_pointer(&file, placed_file_free);
	errno = cause;
	return NULL;
}

const char *placed_file_path(const struct placed_file *file)
{
	return file->path;
}

static bool remove_file(void *data)
{
	const struct placed_file *file = data;

	return unlinkat(file->directory_fd, file->name, 0) == 0;
}

void placed_file_free(struct placed_file *file)
{
	if (file->directory_fd >= 0)
		as_user(&file->owner, remove_file, file);
	file_close(&file->directory_fd);
	g_free(file->name);
	g_free(file->path);
	g_free(file);
}
