#define NCURSES_WIDECHAR 1

#include "top/paint.h"

#include "output/stream.h"
#include "output/text/writer.h"

#include <curses.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

enum {
	PAIR_RED = 1,
	PAIR_YELLOW
};

static bool has_colour;

void paint_prepare(void)
{
	has_colour = stream_wants_colour(STDOUT_FILENO) && has_colors() && start_color() == OK;
	if (!has_colour)
		return;

	short background = use_default_colors() == OK ? -1 : COLOR_BLACK;

	init_pair(PAIR_RED, COLOR_RED, background);
	init_pair(PAIR_YELLOW, COLOR_YELLOW, background);
}

static attr_t with_code(attr_t now, long code)
{
	switch (code) {
	case COLOUR_BOLD:
		return now | A_BOLD;
	case COLOUR_DIM:
		return now | A_DIM;
	case COLOUR_REVERSE:
		return now | A_REVERSE;
	case COLOUR_RED:
		return (now & ~A_COLOR) | A_BOLD | (has_colour ? COLOR_PAIR(PAIR_RED) : 0);
	case COLOUR_YELLOW:
		return (now & ~A_COLOR) | (has_colour ? COLOR_PAIR(PAIR_YELLOW) : A_BOLD);
	default:
		return A_NORMAL;
	}
}

/* Returns the columns that it takes. One that the locale lacks is shown as question marks. */
static int paint_character(int y, int x, gunichar character)
{
	wchar_t wide = (wchar_t)character;
	int width = wcwidth(wide);
	bool is_lacking = width < 0;

	if (is_lacking)
		width = g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
	if (x + MAX(width, 1) > COLS || move(y, x) == ERR)
		return width;
	if (is_lacking)
		addnstr("??", width);
	else
		addnwstr(&wide, 1);
	return width;
}

void paint(const struct frame *frame)
{
	attr_t attributes = A_NORMAL;
	int x = 0, y = 0;

	if (is_term_resized(frame->size.height, frame->size.width)) {
		resize_term(frame->size.height, frame->size.width);
		clearok(curscr, TRUE);
	}
	attrset(A_NORMAL);
	erase();
	for (const char *at = frame->text; *at; at = g_utf8_next_char(at)) {
		if (*at == '\033') {
			char *end;

			attributes = with_code(attributes, strtol(at + 2, &end, 10));
			attrset(attributes);
			at = end;
		} else if (*at == '\n') {
			x = 0;
			y++;
		} else {
			x += paint_character(y, x, g_utf8_get_char(at));
		}
	}
	refresh();
}
