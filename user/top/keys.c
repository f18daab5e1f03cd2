#include "top/keys.h"

#include <curses.h>
#include <glib.h>

#define ESCAPE '\033'
#define DELETE '\177'

static const struct {
	enum key key;
	int codes[4];
} bindings[] = {
	{ PRESSED_UP, { KEY_UP, 'k' } },
	{ PRESSED_DOWN, { KEY_DOWN, 'j' } },
	{ PRESSED_PAGE_UP, { KEY_PPAGE } },
	{ PRESSED_PAGE_DOWN, { KEY_NPAGE, ' ' } },
	{ PRESSED_HOME, { KEY_HOME, 'g' } },
	{ PRESSED_END, { KEY_END, 'G' } },
	{ PRESSED_LEFT, { KEY_LEFT, '<' } },
	{ PRESSED_RIGHT, { KEY_RIGHT, '>' } },
	{ PRESSED_REVERSE, { 'r', 'R' } },
	{ PRESSED_WINDOW, { 'w', 'W' } },
	{ PRESSED_MESSAGES, { 'm', 'M' } },
	{ PRESSED_ENTER, { KEY_ENTER, '\n', '\r' } },
	{ PRESSED_BACK, { ESCAPE, KEY_BACKSPACE, DELETE, '\b' } },
	{ PRESSED_QUIT, { 'q', 'Q' } },
};

enum key key_of(int code)
{
	for (size_t i = 0; code && i < G_N_ELEMENTS(bindings); i++)
		for (size_t j = 0; j < G_N_ELEMENTS(bindings->codes); j++)
			if (bindings[i].codes[j] == code)
				return bindings[i].key;
	return PRESSED_NOTHING;
}
