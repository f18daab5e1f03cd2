/*
 * Reads a process's memory without faulting in a page that it has not touched. Such a page is
 * read from the file behind it if it is mapped privately, and is zeros otherwise.
 */
#ifndef GCTRACE_PROCESS_RESIDENT_H
#define GCTRACE_PROCESS_RESIDENT_H

#include "process/process.h"

typedef struct resident resident_t;

struct resident *resident_open(const struct process *process, struct error *err);
void resident_close(struct resident *reader);

/* What cannot be read is zeros. */
void resident_read(struct resident *reader, uint64_t address, void *out, size_t size);
/* For memory that is mapped at each of several `bases`: a page is read where it has been used. */
void resident_read_any(struct resident *reader, const uint64_t *bases, size_t base_count,
		       uint64_t offset, void *out, size_t size);

/* An unsigned number of `size` bytes. */
static inline uint64_t resident_number(struct resident *reader, uint64_t address, size_t size)
{
	uint64_t value = 0;

	resident_read(reader, address, &value, size);
	return value;
}

static inline uint64_t resident_word(struct resident *reader, uint64_t address)
{
	return resident_number(reader, address, sizeof(uint64_t));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(resident_t, resident_close)

#endif
