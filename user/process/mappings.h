/* The files that a process has mapped as code: its executable and its shared libraries. */
#ifndef GCTRACE_PROCESS_MAPPINGS_H
#define GCTRACE_PROCESS_MAPPINGS_H

#include "process/process.h"

/* A mapping of a file. */
struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	uint64_t inode;
	bool writable;
	const char *name; /* the last part of `path` */
	char path[];	  /* as the process sees it, without " (deleted)"; any bytes */
};

/* An array of struct mapping *, which it owns, in address order: the first of each file. */
GPtrArray *mappings_read(const struct process *process, struct error *err);
/* The same from the text of /proc/PID/maps. Lines that do not parse are skipped. */
GPtrArray *mappings_parse(const char *text, size_t size);

/* Like mappings_read(), with each file's further mappings too. */
GPtrArray *mappings_read_all(const struct process *process, struct error *err);
/* Every private mapping of a file, whether code or data. */
GPtrArray *mappings_read_private(const struct process *process, struct error *err);

/* The first whose `name` matches a glob pattern such as "libjvm.so*", or NULL. */
const struct mapping *mappings_find(const GPtrArray *mappings, const char *pattern);

#endif
