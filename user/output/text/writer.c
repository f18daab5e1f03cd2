#include "output/text/writer.h"

#include "base/printable.h"

#include <inttypes.h>
#include <stdarg.h>

void put(const struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *safe = printable(text);

	g_string_append(writer->out, safe);
}

void put_column(const struct writer *writer, const char *text, int width)
{
	size_t start = writer->out->len;

	put(writer, "%s", text ? text : "");
	for (const char *at = writer->out->str + start; *at; at = g_utf8_next_char(at))
		width -= g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
	put(writer, "%*s", MAX(width, 0) + 2, "");
}

void end_line(const struct writer *writer)
{
	GString *out = writer->out;

	while (out->len && out->str[out->len - 1] == ' ')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

void set_colour(const struct writer *writer, enum colour colour)
{
	if (writer->style->colour)
		g_string_append_printf(writer->out, "\033[%dm", colour);
}

void put_head(const struct writer *writer, const char *head, const char *columns)
{
	end_line(writer);
	set_colour(writer, COLOUR_DIM);
	put_column(writer, head, LABEL_WIDTH);
	put(writer, "%s", columns);
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
}
