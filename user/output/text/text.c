#include "output/text/text.h"

#include "base/printable.h"

#include <inttypes.h>
#include <stdarg.h>

void put(const struct page *page, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *safe = printable(text);

	g_string_append(page->out, safe);
}

void put_column(const struct page *page, const char *text, int width)
{
	size_t start = page->out->len;

	put(page, "%s", text ? text : "");
	for (const char *at = page->out->str + start; *at; at = g_utf8_next_char(at))
		width -= g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
	put(page, "%*s", MAX(width, 0) + 2, "");
}

void end_line(const struct page *page)
{
	GString *out = page->out;

	while (out->len && out->str[out->len - 1] == ' ')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

void set_colour(const struct page *page, enum colour colour)
{
	if (page->format->colour)
		g_string_append_printf(page->out, "\033[%dm", colour);
}

struct words words_of(translate_fn translate, struct maybe value)
{
	struct words words = { "" };

	if (value.known)
		translate(words.text, sizeof(words.text), value.value);
	return words;
}

static bool is_a_count(enum gctrace_evacuation_field field)
{
	switch (field) {
	case GCTRACE_CSET_REGIONS:
	case GCTRACE_REGIONS_PROMOTED_HUMONGOUS:
	case GCTRACE_REGIONS_PROMOTED_REGULAR:
	case GCTRACE_FREE_REGIONS:
	case GCTRACE_REGIONS_IMMEDIATE:
	case GCTRACE_REGIONS_FREED:
	case GCTRACE_FAILED_OBJECTS:
		return true;
	default:
		return false;
	}
}

void put_evacuation(const struct page *page, const char *lead, const struct maybe *figures)
{
	const char *before = lead;

	for (unsigned int field = 0; field < GCTRACE_EVACUATION_FIELD_COUNT; field++) {
		struct maybe value = figures[FIGURE_EVACUATION + field];

		if (!value.known)
			continue;
		put(page, "%s%s ", before,
		    words_of(gctranslate_evacuation_field, known(field)).text);
		if (is_a_count(field))
			put(page, "%" PRIu64, value.value);
		else
			put(page, "%s", SIZE(value));
		before = ", ";
	}
	if (before != lead)
		end_line(page);
}

void text_lines(const struct format *format, const struct record *record, GString *out)
{
	struct page page = { format, out };

	switch (record->type) {
	case RECORD_ATTACH:
	case RECORD_INFO:
	case RECORD_PROCESS:
		text_description(&page, record);
		break;
	case RECORD_SUMMARY:
		text_summary(&page, record);
		break;
	case RECORD_ROOTS:
		text_roots(&page, record);
		break;
	default:
		text_event(&page, record);
	}
}
