#include "report/spool.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

/* As in a container, where /tmp may be missing or read-only. A TMPDIR that is set must work. */
static bool has_no_folder(void)
{
	return !g_getenv("TMPDIR") && access(g_get_tmp_dir(), W_OK) < 0;
}

FILE *spool_open(const char *what, struct error *err)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = NULL;
	int fd = has_no_folder() ? memfd_create("gctrace-spool", MFD_CLOEXEC) : -1;

	if (fd >= 0)
		return fdopen(fd, "w+");
	fd = g_file_open_tmp("gctrace-XXXXXX", &path, &error);
	if (fd < 0) {
		fail(err, "%s; set TMPDIR to a folder with room for %s", error->message, what);
		return NULL;
	}
	unlink(path);
	return fdopen(fd, "w+");
}

bool spool_finish(FILE *spool, struct error *err)
{
	return (fflush(spool) == 0 && !ferror(spool) && fseeko(spool, 0, SEEK_SET) == 0) ||
	       fail(err,
		    "cannot write a temporary file in %s: %s; set TMPDIR to a folder with room",
		    g_get_tmp_dir(), g_strerror(errno));
}
