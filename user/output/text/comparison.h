/* A `comparison` record for people. The page takes its words from here too. */
#ifndef GCTRACE_OUTPUT_TEXT_COMPARISON_H
#define GCTRACE_OUTPUT_TEXT_COMPARISON_H

#include "output/text/writer.h"

enum direction {
	DIRECTION_NEITHER, /* too small a change, one that is no merit, or one that is in doubt */
	DIRECTION_BETTER,
	DIRECTION_WORSE,
};

/* "", "better" or "worse". */
const char *direction_name(enum direction direction);

/* For one of a comparison's `changes`. */
struct change_words {
	const char *label;   /* "p99 pause" */
	struct words before; /* "107ms", "at least 2%" or "unknown" */
	struct words after;
	struct words change; /* "-83%", "x12", "same"; empty if that cannot be said */
	enum direction direction;
};

struct change_words change_words_of(const struct comparison *comparison,
				    const struct change *change);

/* For one of its `findings`, which has its own title and evidence. */
struct finding_words {
	const char *change;    /* "new", "gone", "still there", "not checked after", ... */
	struct words severity; /* "warning", or "warning > critical" */
	enum direction direction;
};

struct finding_words finding_words_of(const struct finding_change *finding);

/* "Shop  hotspot 21.0.4  G1  pid 4242". It may hold any text of a target's. Free with g_free(). */
char *compared_run_title(const struct compared_run *run);

/* Takes all the `comparison` records of a report. */
void text_comparisons(const struct writer *writer, const GPtrArray *comparisons);

#endif
