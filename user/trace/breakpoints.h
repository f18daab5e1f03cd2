/*
 * The kernel attaches a probe to a file, and reports success even if the process runs that code
 * from somewhere else. This looks for the breakpoints in the process's memory. It only reads.
 */
#ifndef GCTRACE_TRACE_BREAKPOINTS_H
#define GCTRACE_TRACE_BREAKPOINTS_H

#include "runtime/plan.h"

enum breakpoints {
	BREAKPOINTS_PRESENT,
	BREAKPOINTS_ABSENT,
	BREAKPOINTS_UNREADABLE, /* errno says why */
};

/* For a set that is attached. It may block. `err` is set unless all are present. */
enum breakpoints breakpoints_check(const struct process *process, const struct probe_set *set,
				   struct error *err);
/*
 * For a set that is not attached: whether each site lies in a read-only mapping of its file, as the
 * kernel requires. `mappings` is from mappings_read_all().
 */
bool breakpoints_can_reach(const GPtrArray *mappings, const struct probe_set *set,
			   struct error *err);

#endif
