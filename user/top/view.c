#include "top/view.h"

/* Further than any page is long. */
#define TO_THE_END (1 << 20)

struct view view_initial(bool ascii)
{
	return (struct view){
		.showing = { .recent = true, .ascii = ascii, .sorted_by = COLUMN_FINDING },
	};
}

/* Also where the selected entry has gone. */
static void find_selected(struct view *view, const GPtrArray *entries)
{
	for (guint i = 0; i < entries->len; i++) {
		if (((struct entry *)entries->pdata[i])->serial == view->selected_serial) {
			view->selected = (int)i;
			return;
		}
	}
	view->selected = MAX(MIN(view->selected, (int)entries->len - 1), 0);
	if (view->page == PAGE_DETAILS)
		view->page = PAGE_TABLE;
}

const struct entry *view_arrange(struct view *view, GPtrArray *entries)
{
	columns_sort(entries, &view->showing);
	find_selected(view, entries);
	return entries->len ? entries->pdata[view->selected] : NULL;
}

static void move(struct view *view, const GPtrArray *entries, int by)
{
	if (view->page != PAGE_TABLE) {
		view->first_line = CLAMP(view->first_line + by, 0, TO_THE_END);
	} else if (entries->len) {
		view->selected = CLAMP(view->selected + by, 0, (int)entries->len - 1);
		view->selected_serial = ((struct entry *)entries->pdata[view->selected])->serial;
	}
}

/* By the next column that is in sight. */
static void sort_by_next(struct view *view, int step)
{
	enum column column = view->showing.sorted_by;

	do
		column = (enum column)(((int)column + COLUMN_COUNT + step) % COLUMN_COUNT);
	while (!view->table.places[column].width && column != view->showing.sorted_by);
	view->showing.sorted_by = column;
	view->showing.reversed = false;
}

static void turn_to(struct view *view, enum view_page page)
{
	view->page = page;
	view->first_line = page == PAGE_MESSAGES ? TO_THE_END : 0;
}

static int distance_of(const struct view *view, enum key key)
{
	const int distances[PRESSED_QUIT + 1] = {
		[PRESSED_UP] = -1,
		[PRESSED_DOWN] = 1,
		[PRESSED_PAGE_UP] = -view->page_length,
		[PRESSED_PAGE_DOWN] = view->page_length,
		[PRESSED_HOME] = -TO_THE_END,
		[PRESSED_END] = TO_THE_END,
	};

	return distances[key];
}

void view_press(struct view *view, const GPtrArray *entries, enum key key)
{
	find_selected(view, entries);
	if (distance_of(view, key)) {
		move(view, entries, distance_of(view, key));
	} else if (key == PRESSED_WINDOW) {
		view->showing.recent = !view->showing.recent;
	} else if (key == PRESSED_MESSAGES) {
		turn_to(view, view->page == PAGE_MESSAGES ? PAGE_TABLE : PAGE_MESSAGES);
	} else if (view->page != PAGE_TABLE) {
		if (key == PRESSED_BACK || key == PRESSED_ENTER || key == PRESSED_LEFT)
			turn_to(view, PAGE_TABLE);
	} else if (key == PRESSED_LEFT || key == PRESSED_RIGHT) {
		sort_by_next(view, key == PRESSED_LEFT ? -1 : 1);
	} else if (key == PRESSED_REVERSE) {
		view->showing.reversed = !view->showing.reversed;
	} else if (key == PRESSED_ENTER && entries->len) {
		move(view, entries, 0);
		turn_to(view, PAGE_DETAILS);
	}
}
