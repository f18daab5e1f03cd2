#include "process/mapped_file.h"

#include "base/file.h"
#include "base/privileges.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

/* map_files names a mapping by its exact range, which any mprotect() can split or merge. */
#define OPEN_ATTEMPTS 4

struct range {
	uint64_t start;
	uint64_t end;
};

int mapped_file_open_range(const struct process *process, uint64_t start, uint64_t end)
{
	char name[64];

	snprintf(name, sizeof(name), "map_files/%" PRIx64 "-%" PRIx64, start, end);
	return file_open_at(process_dirfd(process), name);
}

/* Where the same file is mapped now, if it is still loaded at the same place. */
static bool find_range(const struct process *process, const struct mapping *old,
		       struct range *range)
{
	g_autoptr(GPtrArray) mappings = mappings_read(process, NULL);

	for (guint i = 0; mappings && i < mappings->len; i++) {
		const struct mapping *now = mappings->pdata[i];

		if (now->inode == old->inode &&
		    now->start - now->file_offset == old->start - old->file_offset) {
			*range = (struct range){ now->start, now->end };
			return true;
		}
	}
	return false;
}

static bool has_inode(int fd, uint64_t inode)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_ino == inode;
}

void mapped_file_explain(struct error *err, int cause)
{
	/* map_files is closed to other users, and its links are followed only with a capability. */
	if (cause == EACCES || cause == EPERM)
		privileges_fail(err, "open its mapped files",
				cause == EPERM
					? CAPABILITY(CHECKPOINT_RESTORE)
					: CAPABILITY(SYS_PTRACE) | CAPABILITY(DAC_READ_SEARCH));
	else if (cause == EINVAL)
		fail(err, "the mapping is not of a regular file");
	else
		fail(err, "cannot open the mapped file: %s", g_strerror(cause));
}

int mapped_file_open(const struct process *process, const struct mapping *mapping,
		     struct error *err)
{
	struct range range = { mapping->start, mapping->end };

	for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
		struct range tried = range;
		scoped_fd fd = mapped_file_open_range(process, tried.start, tried.end);

		if (fd < 0 && errno != ENOENT && errno != ESRCH && !process_exited(process)) {
			mapped_file_explain(err, errno);
			return -1;
		}
		if (fd >= 0 && has_inode(fd, mapping->inode))
			return g_steal_fd(&fd);
		if (!find_range(process, mapping, &range))
			break;
		/* overlayfs may give stat another inode number; the map is the better witness. */
		if (fd >= 0 && range.start == tried.start && range.end == tried.end)
			return g_steal_fd(&fd);
	}
	fail(err, "%s",
	     process_exited(process) ? "the process has exited"
				     : "the process no longer has it mapped; try again");
	return -1;
}
