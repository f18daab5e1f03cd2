/* What saved logs say about one target. The report owns all that it points to. */
#ifndef GCTRACE_REPORT_TARGET_REPORT_H
#define GCTRACE_REPORT_TARGET_REPORT_H

#include "output/section.h"

struct target_report {
	uint64_t id; /* the records' `target` */
	uint64_t pid;
	struct record *attach;	/* NULL if no log has it */
	struct record *summary; /* NULL if there is nothing to make one from */
	struct record *unended; /* the pause that was open when the log ended, or NULL */
	GPtrArray *notes;	/* what the summary rests on, and what it lacks */
	uint64_t first_ns;	/* the stretch of time that is covered */
	uint64_t last_ns;
};

static inline struct section section_of(const struct target_report *target)
{
	return (struct section){ target->pid, target->attach, target->summary, target->notes };
}

void target_note(struct target_report *target, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* A new array of the same targets. Those that are equally bad keep their order. */
GPtrArray *targets_worst_first(const GPtrArray *targets);

#endif
