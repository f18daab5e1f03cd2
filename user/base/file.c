#include "base/file.h"

#include "base/printable.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RESOLVE_ATTEMPTS 8

void file_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

static int reopen_regular(int path_fd)
{
	struct stat status;
	char link[32];

	if (path_fd < 0 || fstat(path_fd, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = EINVAL;
		return -1;
	}
	snprintf(link, sizeof(link), "/proc/self/fd/%d", path_fd);
	/* Without O_NONBLOCK the file's owner could stall the open with a lease. */
	return open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

int file_open_at(int dirfd, const char *name)
{
	scoped_fd path_fd = openat(dirfd, name, O_PATH | O_CLOEXEC);

	return reopen_regular(path_fd);
}

int file_locate_in_root(int root_fd, const char *path, int flags)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | flags,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int path_fd = -1;

	/* The kernel gives up on ".." if a rename or a mount happens anywhere during the walk. */
	for (int attempt = 0; attempt < RESOLVE_ATTEMPTS; attempt++) {
		path_fd = syscall(SYS_openat2, root_fd, path, &how, sizeof(how));
		if (path_fd >= 0 || errno != EAGAIN)
			break;
	}
	return path_fd;
}

int file_open_in_root(int root_fd, const char *path)
{
	scoped_fd path_fd = file_locate_in_root(root_fd, path, 0);

	return reopen_regular(path_fd);
}

static ssize_t read_some(int fd, uint64_t offset, void *out, size_t size)
{
	ssize_t got;

	if (!range_fits(offset, size, INT64_MAX))
		return -1;
	do
		got = pread(fd, out, size, offset);
	while (got < 0 && errno == EINTR);
	return got;
}

bool file_read(int fd, uint64_t offset, void *out, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = read_some(fd, offset + done, (char *)out + done, size - done);

		if (got <= 0)
			return false;
		done += got;
	}
	return true;
}

char *file_read_text(int fd, uint64_t offset, size_t limit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	char chunk[256];

	while (text->len < limit) {
		/* An aligned chunk lies in one page, so no page past the string is touched. */
		uint64_t at = offset + text->len;
		size_t size = MIN(sizeof(chunk) - at % sizeof(chunk), limit - text->len);
		ssize_t got = read_some(fd, at, chunk, size);

		if (got <= 0)
			return NULL;
		g_string_append_len(text, chunk, got);
		if (memchr(chunk, '\0', got))
			return valid_text(text->str, text->len);
	}
	return NULL;
}

char *file_read_all(int dirfd, const char *name, size_t limit, size_t *size)
{
	scoped_fd fd = openat(dirfd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char chunk[16384];
	GString *text;
	ssize_t got = 0;
	int cause;

	if (fd < 0)
		return NULL;
	text = g_string_new(NULL);
	while (text->len <= limit && (got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0)
		g_string_append_len(text, chunk, got);
	if (got == 0) {
		if (size)
			*size = text->len;
		return g_string_free(text, FALSE);
	}
	cause = got < 0 ? errno : EFBIG;
	g_string_free(text, TRUE);
	errno = cause;
	return NULL;
}

/* The kernel gives out the lowest number, so this looks from the top, and is usually soon done. */
bool file_descriptors_are_free(unsigned int count)
{
	for (int fd = getdtablesize(); count && fd-- > 0;)
		count -= fcntl(fd, F_GETFD) < 0;
	return !count;
}
