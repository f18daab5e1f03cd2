#include "output/text/writer.h"

#include "base/printable.h"
#include "output/text/wrap.h"

#include <stdarg.h>
#include <string.h>

#define GAP 2
#define ELLIPSIS "..."
/* Five columns, as most tables have. Those with fewer start where these do. */
#define USUAL_FIGURES_WIDTH 44

int text_width(const char *text)
{
	g_autofree char *safe = printable(text);

	return columns_of(safe);
}

char *text_fit(const char *text, int columns)
{
	g_autofree char *safe = printable(text);
	int dots = CLAMP(columns, 0, (int)strlen(ELLIPSIS));

	if (columns_of(safe) <= columns)
		return g_steal_pointer(&safe);
	return g_strdup_printf("%.*s%.*s", (int)bytes_within(safe, columns - dots), safe, dots,
			       ELLIPSIS);
}

int line_width(const struct writer *writer)
{
	return (int)(writer->style->width ?: DEFAULT_WIDTH);
}

static char *line_start(const struct writer *writer)
{
	char *newline = memrchr(writer->out->str, '\n', writer->out->len);

	return newline ? newline + 1 : writer->out->str;
}

int line_column(const struct writer *writer)
{
	return columns_of(line_start(writer));
}

static G_GNUC_PRINTF(1, 0) char *printable_vprintf(const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	return printable(text);
}

void put(const struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = printable_vprintf(format, args);
	va_end(args);
	g_string_append(writer->out, text);
}

void put_phrase(const struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = printable_vprintf(format, args);
	va_end(args);
	g_string_append(writer->out, g_strdelimit(text, " ", KEPT_SPACE));
}

void pad_to(const struct writer *writer, int column, int gap)
{
	int missing = column - line_column(writer);

	for (int i = 0; i < MAX(missing, gap); i++)
		g_string_append_c(writer->out, ' ');
}

void put_column(const struct writer *writer, const char *text, int width)
{
	int start = line_column(writer);

	put(writer, "%s", text ? text : "");
	pad_to(writer, start + width + GAP, GAP);
}

int indent_within(const struct writer *writer, int indent)
{
	return MIN(indent, line_width(writer) / 2);
}

char *take_line(const struct writer *writer)
{
	const char *start = line_start(writer);
	char *line = g_strdup(start);

	g_string_truncate(writer->out, (size_t)(start - writer->out->str));
	return line;
}

void end_wrapped(const struct writer *writer, int indent)
{
	g_autofree char *line = g_strchomp(take_line(writer));
	int width = line_width(writer), spaces = (int)strspn(line, " ");

	indent = indent_within(writer, indent);

	/* A line that is too wide gives up its own indent in the same way. */
	int excess = columns_of(line) > width ? spaces - indent_within(writer, spaces) : 0;
	g_autoptr(GPtrArray) lines = wrap(line + excess, width, width - indent);

	for (guint i = 0; i < lines->len; i++) {
		pad_to(writer, i ? indent : 0, 0);
		g_string_append(writer->out, lines->pdata[i]);
		g_string_append_c(writer->out, '\n');
	}
}

void end_line(const struct writer *writer)
{
	end_wrapped(writer, (int)strspn(line_start(writer), " ") + HANGING_INDENT);
}

void put_last_column(const struct writer *writer, const char *text)
{
	int column = line_column(writer);

	put(writer, "%s", text ? text : "");
	end_wrapped(writer, column);
}

void set_colour(const struct writer *writer, enum colour colour)
{
	if (writer->style->colour)
		g_string_append_printf(writer->out, "\033[%dm", colour);
}

void put_labelled(const struct writer *writer, const char *label, const char *figures, ...)
{
	va_list args;

	va_start(args, figures);
	g_autofree char *padded = printable_vprintf(figures, args);
	va_end(args);

	int width = line_width(writer);
	int start = MIN(LABEL_WIDTH + GAP, width - MAX(columns_of(padded), USUAL_FIGURES_WIDTH));
	/* A long label may run into the first figure's padding. */
	int padding = (int)strspn(padded, " ");

	put(writer, "%s", label ? label : "");
	if (!padded[padding])
		return;
	if (line_column(writer) + GAP + columns_of(padded + padding) > width) {
		end_line(writer);
		pad_to(writer, start + padding, 0);
	} else {
		pad_to(writer, start + padding, GAP);
	}
	g_string_append(writer->out, padded + padding);
}

void put_head(const struct writer *writer, const char *head, const char *columns)
{
	end_line(writer);
	set_colour(writer, COLOUR_DIM);
	put_labelled(writer, head, "%s", columns);
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
}
