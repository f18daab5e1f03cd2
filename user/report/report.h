/*
 * What saved logs say about each target, and which summary is true to them. Files may come in any
 * order, as the numbers of a rotated set wrap, so nothing here depends on it. They may overlap: a
 * record that comes again is counted once.
 */
#ifndef GCTRACE_REPORT_REPORT_H
#define GCTRACE_REPORT_REPORT_H

#include "output/output.h"
#include "report/contents.h"
#include "report/log_reader.h"
#include "report/target_report.h"

#define REPORT_MAX_TARGETS 10000
#define REPORT_MAX_HISTOGRAMS 50000

struct report_options {
	bool rebuild; /* from events, even if there are summary records */
	/* Each is NULL for all, and must outlive the report. */
	const struct range *range;
	const GArray *pids; /* of pid_t */
};

typedef struct report report_t;

struct report *report_new(const struct report_options *options);
void report_free(struct report *report);

/*
 * A further output for the joined records that the options choose, and the attach records of their
 * targets. The report owns it.
 */
void report_add_output(struct report *report, struct output *output);
/* A reader that feeds the report, for one log. */
struct log_reader report_reader(struct report *report, const char *name);
/* After the last log: frees the outputs, and returns the targets in order of time. */
const GPtrArray *report_close(struct report *report);
/* What the logs held, whether it was chosen or not. */
const struct contents *report_contents(const struct report *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(report_t, report_free)

#endif
