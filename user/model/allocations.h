/*
 * Adds up samples of allocations, by class and stack or by thread, in bounded room. No bytes are
 * ever dropped: where there are too many rows, the smaller ones lose their outer frames and merge,
 * then all of their frames, and at last their name.
 */
#ifndef GCTRACE_MODEL_ALLOCATIONS_H
#define GCTRACE_MODEL_ALLOCATIONS_H

#include "model/record.h"

#define ALLOC_FEATURE "alloc"
#define ALL_FRAMES SIZE_MAX

typedef struct allocation_table allocation_table_t;

enum allocation_key {
	BY_SITE,
	BY_THREAD,
};

struct allocation_table *allocation_table_new(enum allocation_key key);
void allocation_table_free(struct allocation_table *table);
/* Only the row's innermost `frames` count. */
void allocation_table_add(struct allocation_table *table, const struct allocation *row,
			  size_t frames);
/* Its rows, largest first, and few enough for one line of a log. `record` keeps them. */
allocation_list_t allocation_table_rows(const struct allocation_table *table,
					struct record *record);

/* The same for rows that are to be merged by their innermost `frames`. */
allocation_list_t allocations_by_frames(const allocation_list_t *sites, size_t frames,
					struct record *record);
struct allocation allocations_total(const allocation_list_t *rows);
/* Adds a copy, unless the summary has it. */
void allocations_add_caveat(struct record *summary, const char *text);
/* Sets a summary's to the sum of two others'. */
void allocations_merge(struct record *summary, const struct allocations *a,
		       const struct allocations *b);
/*
 * Sets a summary's to what was added between two of one target. It leaves them out where rows were
 * merged in between so that not even their classes can be told apart.
 */
void allocations_subtract(struct record *summary, const struct allocations *later,
			  const struct allocations *earlier);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(allocation_table_t, allocation_table_free)

#endif
