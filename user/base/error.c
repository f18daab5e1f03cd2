#include "base/error.h"

#include "base/printable.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>

bool fail(struct error *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return false;
	va_start(args, format);
	g_vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	return false;
}

bool fail_in(struct error *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return false;
	va_start(args, format);
	g_autofree char *context = g_strdup_vprintf(format, args);
	va_end(args);
	struct error inner = *err;

	return fail(err, "%s: %s", context, inner.text);
}

static void print_directly(const char *line)
{
	fputs(line, stderr);
}

static void (*print_line)(const char *line) = print_directly;

void say_through(void (*print)(const char *line))
{
	print_line = print;
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *message = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *text = printable(message);
	g_autofree char *line = g_strdup_printf("gctrace: %s\n", text);

	print_line(line);
}
