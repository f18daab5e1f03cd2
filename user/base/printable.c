#include "base/printable.h"

#include <glib.h>
#include <string.h>

char *valid_text(const char *bytes, size_t size)
{
	return g_utf8_make_valid(bytes, (gssize)strnlen(bytes, size));
}

char *printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *out = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		switch (g_unichar_type(c)) {
		case G_UNICODE_CONTROL:
			g_string_append_printf(out, "\\x%02x", c);
			break;
		case G_UNICODE_FORMAT:
		case G_UNICODE_LINE_SEPARATOR:
		case G_UNICODE_PARAGRAPH_SEPARATOR:
			g_string_append_printf(out, "\\u%04x", c);
			break;
		default:
			g_string_append_unichar(out, c);
		}
	}
	return g_string_free(out, FALSE);
}
