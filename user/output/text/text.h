/* The text format, for people. It hands each type of record to one of the files beside it. */
#ifndef GCTRACE_OUTPUT_TEXT_TEXT_H
#define GCTRACE_OUTPUT_TEXT_TEXT_H

#include "output/section.h"
#include "output/style.h"

void text_lines(const struct style *style, const struct record *record, GString *out);
void text_column_heads(const struct style *style, GString *out);
/* The target's header, the notes and the summary. */
void text_section(const struct style *style, const struct section *section, GString *out);

#endif
