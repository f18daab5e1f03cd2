/*
 * What saved logs say about each target, and which summary is true to them. Files may come in any
 * order, as the numbers of a rotated set wrap, so nothing here depends on it.
 */
#ifndef GCTRACE_REPORT_REPORT_H
#define GCTRACE_REPORT_REPORT_H

#include "output/output.h"
#include "report/log_reader.h"
#include "report/timeline.h"

#define LEDGER_MAX_TARGETS 10000
#define LEDGER_MAX_HISTOGRAMS 50000

struct account {
	uint64_t pid;
	struct record *attach;	   /* NULL if no log has it */
	struct timeline *timeline; /* NULL unless asked for */
	struct record *summary;	   /* NULL if there is nothing to make one from */
	GPtrArray *notes;	   /* what the summary rests on, and what it lacks */
	uint64_t first_ns;	   /* the stretch of time that the events are from */
	uint64_t last_ns;
};

struct ledger_options {
	bool timelines;
	bool rebuild; /* from events, even if there are summary records */
};

typedef struct ledger ledger_t;

struct ledger *ledger_new(const struct ledger_options *options);
void ledger_free(struct ledger *ledger);

/* A further output for the joined records. The ledger owns it. */
void ledger_add_output(struct ledger *ledger, struct output *output);
/* A reader that feeds the ledger, for one log. */
struct log_reader ledger_reader(struct ledger *ledger, const char *name);
/* After the last log: frees the outputs, and returns the accounts in order of time. */
const GPtrArray *ledger_close(struct ledger *ledger);

/* An account's header, notes and summary as text. */
void account_text(const struct account *account, const struct format *format, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ledger_t, ledger_free)

#endif
