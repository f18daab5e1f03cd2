/* Opening and reading files that someone else controls. */
#ifndef GCTRACE_BASE_FILE_H
#define GCTRACE_BASE_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Closes a descriptor, unless it is negative, when its variable goes out of scope. Keeps errno. */
#define scoped_fd __attribute__((cleanup(file_close))) int
void file_close(int *fd);

/*
 * Both return a read-only descriptor, or -1 with errno set. What is not a regular file gives
 * EINVAL without being opened: a FIFO would block, and a device may act on the open alone.
 */
int file_open_at(int dirfd, const char *name);
/* Neither ".." nor a symbolic link leads out of `root_fd`. */
int file_open_in_root(int root_fd, const char *path);
/* The same walk, to an O_PATH descriptor for any kind of file. */
int file_locate_in_root(int root_fd, const char *path, int flags);

/* Exactly `size` bytes, or false. */
bool file_read(int fd, uint64_t offset, void *out, size_t size);
/* A string that ends within `limit` bytes, as valid UTF-8, or NULL. Free with g_free(). */
char *file_read_text(int fd, uint64_t offset, size_t limit);
/* A whole file, NUL-terminated, or NULL with errno set: EFBIG past `limit`. Free with g_free(). */
char *file_read_all(int dirfd, const char *name, size_t limit, size_t *size);

/* Whether this process could open that many more files. */
bool file_descriptors_are_free(unsigned int count);

/* Whether `size` bytes at `offset` end by `total`. No sum here can overflow. */
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t total)
{
	return offset <= total && size <= total - offset;
}

#endif
