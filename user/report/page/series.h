/*
 * Values over time, of all targets together: pauses, stalls, cycles or sizes of the heap. Up to a
 * limit each has its own row. Past it, those of one target and key that fall in one slot of time
 * share the row of the largest, which keeps their count and sum. So memory is bounded, and totals
 * and maxima stay true.
 */
#ifndef GCTRACE_REPORT_PAGE_SERIES_H
#define GCTRACE_REPORT_PAGE_SERIES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A key is a number from names.h, and a pause's main cause. */
#define CAUSE_BITS 4
#define KEY(name, cause) ((uint16_t)((name) << CAUSE_BITS | (cause)))

struct sample {
	uint64_t time_ns;
	uint64_t value;
	uint64_t sum;
	uint32_t count;
	uint16_t target;
	uint16_t key;
};

struct series {
	GArray *rows; /* of struct sample */
	size_t limit;
	uint64_t slot_ns; /* 0 while each has its own row */
};

void series_init(struct series *series, size_t limit);
void series_clear(struct series *series);

void series_add(struct series *series, const struct sample *sample);
/* Gives each row the target `places[target]`, or drops it if that is negative, and sorts them. */
void series_arrange(struct series *series, const int *places);
/* Leaves at most `limit` rows, or one for each target. They are sorted by target and time. */
void series_thin(struct series *series, size_t limit);
/* The index of a sample in sorted rows, or -1 if it has been merged into a larger one. */
gssize series_find(const struct series *series, const struct sample *sample);

static inline struct sample *series_row(const struct series *series, size_t index)
{
	return &g_array_index(series->rows, struct sample, index);
}

#endif
