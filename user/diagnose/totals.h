/*
 * The sums that the rules weigh, taken from a summary. They only ever grow, so the difference of
 * two readings describes the time between them.
 */
#ifndef GCTRACE_DIAGNOSE_TOTALS_H
#define GCTRACE_DIAGNOSE_TOTALS_H

#include "diagnose/cost.h"
#include "diagnose/profile.h"

enum total {
	TOTAL_TRACED,
	TOTAL_CPU,
	TOTAL_PAUSES,
	TOTAL_SLOW_PAUSES, /* only their count */
	TOTAL_GC_PAUSES,
	TOTAL_OTHER_PAUSES,

	/* Collections that run inside a pause. */
	TOTAL_COLLECTIONS,
	TOTAL_FULL, /* that the heap forced; degenerated ones too */
	TOTAL_MIXED,
	TOTAL_FAILED,
	/* Concurrent cycles: all, and those that the heap forced. */
	TOTAL_CYCLES,
	TOTAL_FORCED_CYCLES,
	/* By cause: those inside a pause, each followed by the cycles. */
	TOTAL_EXPLICIT,
	TOTAL_EXPLICIT_CYCLES,
	TOTAL_HUMONGOUS,
	TOTAL_HUMONGOUS_CYCLES,
	TOTAL_METADATA,
	TOTAL_METADATA_CYCLES,
	TOTAL_METADATA_LAST_RESORT,

	/* Phases inside pauses. */
	TOTAL_REFERENCES,
	TOTAL_STRINGS,

	TOTAL_ALLOCATION_STALLS,
	TOTAL_PACING,
	TOTAL_JNI_STALLS,
	TOTAL_ANY_STALLED,

	TOTAL_ALLOCATED_BYTES, /* as the count, with the time in which they were counted */

	/* These have only a count. */
	TOTAL_PROMOTED_BYTES,
	TOTAL_MINOR_FAULTS,
	TOTAL_MAJOR_FAULTS,

	TOTAL_CAUSE,						/* + enum gctrace_delay */
	TOTAL_KERNEL = TOTAL_CAUSE + GCTRACE_DELAY_COUNT,	/* + enum gctrace_kernel_work */
	TOTAL_DELAY = TOTAL_KERNEL + GCTRACE_KERNEL_WORK_COUNT, /* + enum gctrace_process_delay */
	TOTAL_COUNT = TOTAL_DELAY + GCTRACE_PROCESS_DELAY_COUNT
};

struct totals {
	struct cost of[TOTAL_COUNT];
};

void totals_read(struct totals *totals, const struct description *about,
		 const struct summary *summary);
/* Leaves what has been added since `earlier`. */
void totals_subtract(struct totals *totals, const struct totals *earlier);

/* NULL if the summary has none of that kind. */
const struct delay *delay_of(const struct summary *summary, enum gctrace_process_delay kind);

#endif
