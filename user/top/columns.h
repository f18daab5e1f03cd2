/* The columns of top's table: what each shows of an entry, and how it orders them. */
#ifndef GCTRACE_TOP_COLUMNS_H
#define GCTRACE_TOP_COLUMNS_H

#include "top/entry.h"

enum column {
	COLUMN_PID,
	COLUMN_COMMAND,
	COLUMN_RUNTIME,
	COLUMN_CONTAINER,
	COLUMN_STOPPED,
	COLUMN_STALLED,
	COLUMN_P99,
	COLUMN_MAX,
	COLUMN_ALLOCATION,
	COLUMN_LIVE,
	COLUMN_TREND,
	COLUMN_FINDING,
	COLUMN_COUNT
};

struct column_kind {
	const char *head;
	int width;	/* the least; one of text grows with what it holds */
	bool is_text;	/* and so is aligned to the left */
	bool ascending; /* at first */
};

extern const struct column_kind column_kinds[COLUMN_COUNT];

/* How the figures are shown. */
struct showing {
	bool recent; /* those of the last minute, and not since the attach */
	bool ascii;
	enum column sorted_by;
	bool reversed;
};

/* "?" is unknown, and "-" is none. It may be wider than `width`. Free with g_free(). */
char *column_text(enum column column, const struct entry *entry, const struct showing *showing,
		  int width);
/* Sorts an array of struct entry. An unknown figure comes last in both directions. */
void columns_sort(GPtrArray *entries, const struct showing *showing);

#endif
