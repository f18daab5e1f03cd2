/*
 * The table of output formats. A new format is one file with its functions, and a row in format.c.
 * The row gives it a flag, --NAME, on every command that prints, and a place in logs and in `ctl`.
 */
#ifndef GCTRACE_OUTPUT_FORMAT_H
#define GCTRACE_OUTPUT_FORMAT_H

#include "output/json_value.h"
#include "output/section.h"
#include "output/style.h"

struct format {
	const char *name;
	const char *help; /* for its flag; NULL for the default format, which has none */
	/* Appends a record's lines, of which there may be none. */
	void (*record)(const struct style *style, const struct record *record, GString *out);

	/* The rest are optional, and have defaults that suit a format for programs. */

	bool groups_workers; /* a live output has one summary for each command, not each target */
	void (*list_heads)(const struct style *style, GString *out);   /* above `gctrace list` */
	void (*column_heads)(const struct style *style, GString *out); /* again, after a resize */
	const char *section_separator; /* between the sections of a report */
	void (*section)(const struct style *style, const struct section *section, GString *out);
	void (*service)(const struct style *style, const json_object *state, bool only_log,
			GString *out);
};

extern const struct format formats[];
extern const size_t format_count;

const struct format *format_default(void);
/* NULL if there is none. */
const struct format *format_named(const char *name);
/* All names, for a message. Free with g_free(). */
char *format_names(const char *separator);

/* By default the section's records, with its notes on stderr. */
void format_section(const struct format *format, const struct style *style,
		    const struct section *section, GString *out);
/* The answer of `gctrace serve` to `gctrace ctl`; by default as the JSON that it is. */
void format_service(const struct format *format, const struct style *style, json_object *state,
		    bool only_log, GString *out);

#endif
