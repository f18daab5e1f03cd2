/* A line on a terminal's stderr that says how far a long job is, and is erased at its end. */
#ifndef GCTRACE_CLI_PROGRESS_H
#define GCTRACE_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	bool is_wanted;
	uint64_t next_ns;
	int width; /* of what is shown */
};

struct progress progress_begin(void);
/* Cheap enough to call at every step. */
void progress_show(struct progress *progress, const char *what, uint64_t done_bytes,
		   uint64_t total_bytes);
void progress_end(struct progress *progress);

#endif
