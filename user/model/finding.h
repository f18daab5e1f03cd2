/* The order of findings, and a summary's list of them. */
#ifndef GCTRACE_MODEL_FINDING_H
#define GCTRACE_MODEL_FINDING_H

#include "model/record.h"

enum severity {
	SEVERITY_NONE,
	SEVERITY_INFO,
	SEVERITY_WARNING,  /* users feel it */
	SEVERITY_CRITICAL, /* the service is failing, or about to */
};

const char *severity_name(enum severity severity);
/* A name that this gctrace does not know counts as a warning. */
enum severity severity_of(const struct finding *finding);

/* In memory that `record` owns. */
struct finding finding_copy(struct record *record, const struct finding *finding);
/* NULL if the summary has none of that id. */
const struct finding *findings_get(const struct summary *summary, const char *id);
/*
 * Adds a copy, or of two with one id keeps the worse. The list stays in order, worst first, and the
 * summary's `advice` follows its head.
 */
void findings_add(struct record *record, const struct finding *finding);
/* Of two with one id, the first stays. */
void unchecked_add(struct record *record, const char *id, const char *reason);

#endif
