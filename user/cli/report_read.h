/* Reads the logs of `gctrace report` as its options choose, and says why if that leaves nothing. */
#ifndef GCTRACE_CLI_REPORT_READ_H
#define GCTRACE_CLI_REPORT_READ_H

#include "cli/options.h"
#include "cli/when.h"
#include "report/inputs.h"

/* Zeroed at first. */
struct reading {
	const struct options *given;
	struct when since;
	struct when until;
	GArray *pids; /* NULL without -p */
	uint64_t slower_than_ns;

	GPtrArray *warnings;
	guint warnings_said;
	struct inputs *inputs;
	struct inputs *baseline; /* NULL without --compare */
	struct range range;
	bool is_reversed;

	struct report *report;
	const GPtrArray *targets;
	GPtrArray *comparisons; /* records; NULL without --compare */
};

/* Prints what is wrong with the options, and returns false. */
bool reading_parse(struct reading *reading, const struct options *given);
void reading_clear(struct reading *reading);

/* The steps, in this order. Finds the logs. */
bool reading_find(struct reading *reading, struct error *err);
/* Makes the `report`, to which outputs may then be added. */
bool reading_begin(struct reading *reading, struct error *err);
/* Sets the `targets` and `comparisons`. */
bool reading_finish(struct reading *reading, struct error *err);

#endif
