/* A finding as a rule writes it, and the phrases that several rules use. */
#ifndef GCTRACE_DIAGNOSE_DRAFT_H
#define GCTRACE_DIAGNOSE_DRAFT_H

#include "diagnose/subject.h"
#include "model/words.h"

#include <inttypes.h>

struct draft {
	enum severity severity; /* SEVERITY_NONE if the finding does not hold */
	const char *title;
	uint64_t cost_ns;
	uint64_t claimed_ns; /* the part of the subject's `unclaimed_ns` that it accounts for */
	bool has_symptoms;   /* it is bad enough to account for the findings that follow from it */
	GString *evidence;
	GString *remedy;
	GString *unchecked; /* why it cannot be told whether the finding holds */
};

/* Adds a sentence to one of a draft's texts. */
void sentence(GString *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Starts a finding, unless the severity is none. Returns whether it did. */
bool draft_holds(struct draft *draft, enum severity severity, uint64_t cost_ns, const char *title);

#define TIME(ns) DURATION(known(ns))
#define BYTES(bytes) SIZE(known(bytes))

/* "12%" or "0.4%" */
struct words percent_words(double share);
#define PERCENT(share) (percent_words(share).text)
/* "1.20s of 10.0s (12%)" */
struct words part_of_time_words(const struct subject *subject, uint64_t ns);
#define PART_OF_TIME(subject, ns) (part_of_time_words(subject, ns).text)
/* "1 pause" or "2 pauses" */
struct words counted_words(uint64_t count, const char *noun);
#define COUNTED(count, noun) (counted_words(count, noun).text)

/* Adds the row's stack to the evidence or, for a JVM, says in the remedy how to get it. */
void add_stack(const struct subject *subject, struct draft *draft, const struct count_row *row);
/* Adds the first few threads of a table whose rows are of this kind, which may be NULL. */
void add_threads(const struct subject *subject, GString *text, const char *lead,
		 enum count_table table, const char *kind);

#endif
