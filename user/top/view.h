/* What the user has chosen to look at, and how the keys change that. */
#ifndef GCTRACE_TOP_VIEW_H
#define GCTRACE_TOP_VIEW_H

#include "top/frame.h"
#include "top/table.h"

enum view_page {
	PAGE_TABLE,
	PAGE_DETAILS,
	PAGE_MESSAGES
};

struct view {
	struct showing showing;
	enum view_page page;
	/* The selection follows this entry. Until a key chooses one it is 0, for the first row. */
	uint64_t selected_serial;
	int selected; /* its index */
	int first_entry;
	int first_line; /* of the other pages */

	/* From the latest frame. */
	struct table table;
	int page_length; /* in entries or in lines */
};

/* Worst first. */
struct view view_initial(bool ascii);
/* Sorts an array of struct entry, and returns the selected one, or NULL if it is empty. */
const struct entry *view_arrange(struct view *view, GPtrArray *entries);
/* `entries` are as they were last arranged. */
void view_press(struct view *view, const GPtrArray *entries, enum key key);

#endif
