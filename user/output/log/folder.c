#include "output/log/folder.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PRIVATE_MODE 0600
#define REPLACEMENT_WAIT_US (200 * G_TIME_SPAN_MILLISECOND)
#define REPLACEMENT_POLL_US (2 * G_TIME_SPAN_MILLISECOND)

static bool fail_with_errno(struct error *err)
{
	return fail(err, "%s", g_strerror(errno));
}

static int open_folder(const struct log_folder *folder, struct error *err)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_NO_SYMLINKS };
	int fd = (int)syscall(SYS_openat2, AT_FDCWD, folder->name.folder, &how, sizeof(how));

	if (fd < 0 && errno == ENOENT)
		fail(err, "its folder has gone");
	else if (fd < 0 && errno == ELOOP)
		fail(err, "its folder has been replaced by a symbolic link");
	else if (fd < 0)
		fail_with_errno(err);
	return fd;
}

/* O_EXCL follows no link. */
static int create(const struct log_folder *folder, int dirfd, const char *file, struct error *err)
{
	scoped_fd fd = openat(dirfd, file, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC,
			      PRIVATE_MODE);

	if (fd < 0) {
		fail_with_errno(err);
	} else if (folder->uid != geteuid() && fchown(fd, folder->uid, folder->gid) != 0) {
		fail(err, "cannot give it to user %u: %s", folder->uid, g_strerror(errno));
		unlinkat(dirfd, file, 0);
		return -1;
	}
	return g_steal_fd(&fd);
}

/* NULL if what is there may be continued, or replaced if the files are numbered. */
static const char *objection_to(const struct log_folder *folder, const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return "it is a folder";
	if (folder->files)
		return NULL;
	if (S_ISLNK(status->st_mode))
		return "it is a symbolic link, which gctrace does not follow";
	if (!S_ISREG(status->st_mode))
		return "it is not a regular file";
	if (status->st_nlink > 1)
		return "it is a hard link, which gctrace does not follow";
	return status->st_uid == folder->uid ? NULL : "it belongs to another user";
}

/* By way of O_PATH, since the open alone would wait on a FIFO or act on a device. */
static int continue_file(const struct log_folder *folder, int dirfd, const char *file,
			 struct error *err)
{
	scoped_fd found = openat(dirfd, file, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (found < 0 || fstat(found, &status) != 0)
		return create(folder, dirfd, file, err);
	/* As logrotate's `create 0640 root adm` leaves it. The log takes a file of its own. */
	if (S_ISREG(status.st_mode) && !status.st_size && status.st_uid != folder->uid &&
	    unlinkat(dirfd, file, 0) == 0)
		return create(folder, dirfd, file, err);
	if (objection_to(folder, &status)) {
		fail(err, "%s", objection_to(folder, &status));
		return -1;
	}

	g_autofree char *held = g_strdup_printf("/proc/self/fd/%d", found);
	scoped_fd fd = open(held, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd >= 0 && (!(status.st_mode & 077) || fchmod(fd, PRIVATE_MODE) == 0))
		return g_steal_fd(&fd);
	fail_with_errno(err);
	return -1;
}

int log_folder_open(const struct log_folder *folder, unsigned int number, struct error *err)
{
	g_autofree char *file = log_name_of_file(&folder->name, number);
	scoped_fd dirfd = open_folder(folder, err);

	if (dirfd < 0)
		return -1;
	if (!folder->files)
		return continue_file(folder, dirfd, file, err);
	unlinkat(dirfd, file, 0);
	return create(folder, dirfd, file, err);
}

char *log_folder_path(const struct log_folder *folder, unsigned int number)
{
	g_autofree char *file = log_name_of_file(&folder->name, number);

	return g_build_filename(folder->name.folder, file, NULL);
}

static bool look_at(const struct log_folder *folder, unsigned int number, struct stat *status)
{
	g_autofree char *path = log_folder_path(folder, number);

	return lstat(path, status) == 0;
}

unsigned int log_folder_first_number(const struct log_folder *folder)
{
	uint64_t oldest_ns = UINT64_MAX;
	unsigned int oldest = 1;
	struct stat status;

	for (unsigned int number = 1; number <= folder->files; number++) {
		if (!look_at(folder, number, &status))
			return number;

		uint64_t written_ns = status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec;

		if (written_ns < oldest_ns) {
			oldest_ns = written_ns;
			oldest = number;
		}
	}
	return oldest;
}

bool log_folder_holds(const struct log_folder *folder, unsigned int number,
		      const struct stat *status)
{
	struct stat named;

	if (!look_at(folder, number, &named))
		return status->st_nlink && errno != ENOENT;
	return named.st_dev == status->st_dev && named.st_ino == status->st_ino;
}

/* If the name is taken when logrotate comes to create it, it complains and moves that file too. */
void log_folder_await_replacement(const struct log_folder *folder, unsigned int number)
{
	gint64 until_us = g_get_monotonic_time() + REPLACEMENT_WAIT_US;

	while (!look_at(folder, number, &(struct stat){ 0 }) && g_get_monotonic_time() < until_us)
		g_usleep(REPLACEMENT_POLL_US);
}

static bool check_name(const struct log_folder *folder, unsigned int number, struct error *err)
{
	struct stat status;

	if (!look_at(folder, number, &status))
		return errno == ENOENT || fail_with_errno(err);
	return !objection_to(folder, &status) || fail(err, "%s", objection_to(folder, &status));
}

/* Of the call that has just failed. The other causes are mistakes, which time will not mend. */
static bool is_the_disks_fault(void)
{
	return errno == ENOSPC || errno == EDQUOT || errno == EROFS || errno == EIO;
}

/* With a file of another name, as a log that is still running may be using the real ones. */
static bool check_room(const struct log_folder *folder, struct error *err)
{
	g_autofree char *file = g_strdup_printf(".gctrace-%08x", g_random_int());
	scoped_fd dirfd = open_folder(folder, err);
	scoped_fd fd = dirfd < 0 ? -1 : create(folder, dirfd, file, err);

	if (fd < 0)
		return false;
	unlinkat(dirfd, file, 0);
	/* A numbered log makes its own room, by replacing the oldest file. */
	if (folder->files && look_at(folder, log_folder_first_number(folder), &(struct stat){ 0 }))
		return true;
	return write(fd, "\n", 1) == 1 || fail_with_errno(err);
}

static bool fail_for_file(const struct log_folder *folder, unsigned int number, struct error *err)
{
	g_autofree char *path = log_folder_path(folder, number);

	return fail_in(err, "cannot write the log %s", path);
}

bool log_folder_init(struct log_folder *folder, const struct log_settings *settings,
		     struct error *err)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	char resolved[PATH_MAX];

	*folder = (struct log_folder){ { 0 }, settings->files, settings->uid, settings->gid };
	if (!log_name_expand(settings, now, &folder->name, err))
		return false;
	if (!realpath(folder->name.folder, resolved))
		return fail(err, "cannot use the log's folder %s: %s", folder->name.folder,
			    g_strerror(errno));
	g_free(folder->name.folder);
	folder->name.folder = g_strdup(resolved);
	for (unsigned int number = 1; number <= MAX(folder->files, 1); number++)
		if (!check_name(folder, number, err))
			return fail_for_file(folder, number, err);
	return check_room(folder, err) || (settings->waits_for_disk && is_the_disks_fault()) ||
	       fail_for_file(folder, 1, err);
}
