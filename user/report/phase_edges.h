/* The begins and ends of a collection's phases, in an order in which they nest. */
#ifndef GCTRACE_REPORT_PHASE_EDGES_H
#define GCTRACE_REPORT_PHASE_EDGES_H

#include "model/record.h"

struct phase_edge {
	const struct timed_phase *phase;
	bool is_end;
	uint64_t offset_ns; /* from the collection's time */
};

/*
 * An array of struct phase_edge, earliest first. It leaves out a phase that has no start, or that
 * would not nest: one that passes the collection's end, or overlaps a phase that it is not part of.
 */
GArray *phase_edges(const struct collection *collection);

#endif
