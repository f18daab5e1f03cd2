/* Findings: at the head of a summary, and one by itself as it first holds. */
#ifndef GCTRACE_OUTPUT_TEXT_FINDINGS_H
#define GCTRACE_OUTPUT_TEXT_FINDINGS_H

#include "output/text/writer.h"

/* With none it says so. Either way it ends with what could not be checked. */
void put_findings(const struct writer *writer, const struct summary *summary);
/* `lead` goes before the title. */
void put_finding(const struct writer *writer, const char *lead, const struct finding *finding);
/* A RECORD_FINDING. */
void text_finding(const struct writer *writer, const struct record *record);

#endif
