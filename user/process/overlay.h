/*
 * When a file on overlayfs is changed, even by chown, it is first copied up to the writable layer.
 * Every path and descriptor then leads to the copy, /proc/PID/map_files included, while a process
 * that had the file mapped goes on running the original. A probe on the copy never fires there.
 */
#ifndef GCTRACE_PROCESS_OVERLAY_H
#define GCTRACE_PROCESS_OVERLAY_H

#include "process/mappings.h"

/*
 * Whether `fd`, from mapped_file_open(), is such a copy. Without CAP_SYS_ADMIN it misses a copy
 * that some other process has mapped.
 */
bool overlay_is_copy(const struct process *process, const struct mapping *mapping, int fd);
/* The original in its lower layer, read-only, or -1 if that layer is out of gctrace's sight. */
int overlay_open_original(const struct process *process, const struct mapping *mapping, int copy);

#endif
