/*
 * What a summary says of its collections and pauses besides histograms: the counted tables, the
 * figures and the pools. These add to a summary record, whether from maps, events or other
 * summaries.
 */
#ifndef GCTRACE_MODEL_COUNTS_H
#define GCTRACE_MODEL_COUNTS_H

#include "model/record.h"

bool counts_have_same_names(const struct count_row *a, const struct count_row *b);
/* Adds to the row that has the same names, or to a copy. The largest rows stay in front. */
void counts_add(struct record *summary, enum count_table table, const struct count_row *row);

/* What the kernel keeps beside a summary's own fields. Zeroed at first. */
struct counting {
	/* When the collections that gave the summary its gauges and its pools ended. */
	uint64_t figures_ns[FIGURE_COUNT];
	uint64_t pools_ns;
	struct live_history live_history;
};

/* Each of these does what the kernel does with one that has ended. They may come in any order. */
void counts_add_collection(struct record *summary, struct counting *counting,
			   const struct record *event);
void counts_add_pause(struct record *summary, const struct pause *pause);
void counts_add_stall(struct record *summary, const struct stall *stall);

/* Adds another target's. The gauges and pools are then the sums of both. */
void counts_add_summary(struct record *summary, const struct summary *more);

#endif
