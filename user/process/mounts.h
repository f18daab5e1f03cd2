/* The lines of /proc/PID/mountinfo, as words. Paths and options are still escaped. */
#ifndef GCTRACE_PROCESS_MOUNTS_H
#define GCTRACE_PROCESS_MOUNTS_H

#include <glib.h>

/* The words that have a fixed place. */
enum mount_word {
	MOUNT_ID,
	MOUNT_DEVICE = 2,
	MOUNT_ROOT,
	MOUNT_POINT,
};

/*
 * The next mount of a filesystem type, or NULL. It cuts up the text at `*rest`, which may be NULL,
 * and moves that on.
 */
GStrv mounts_next(char **rest, const char *type);
/* The filesystem's own, with commas between. */
const char *mount_options(GStrv mount);

#endif
