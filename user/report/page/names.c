#include "report/page/names.h"

#include "base/printable.h"

#include <string.h>

#define MAX_NAME_BYTES 600
#define MAX_PARAGRAPH_BYTES 40000
#define MAX_TOTAL_BYTES 200000

struct names {
	GPtrArray *texts;
	GHashTable *numbers; /* by those texts */
	size_t bytes;
};

struct names *names_new(void)
{
	struct names *names = g_new0(struct names, 1);

	names->texts = g_ptr_array_new_with_free_func(g_free);
	names->numbers = g_hash_table_new(g_str_hash, g_str_equal);
	g_ptr_array_add(names->texts, g_strdup("(other)"));
	return names;
}

void names_free(struct names *names)
{
	g_hash_table_unref(names->numbers);
	g_ptr_array_unref(names->texts);
	g_free(names);
}

unsigned int names_number(struct names *names, const char *name)
{
	unsigned int number = GPOINTER_TO_UINT(g_hash_table_lookup(names->numbers, name));

	if (number || names->texts->len == MAX_NAMES ||
	    names->bytes + strlen(name) > MAX_TOTAL_BYTES)
		return number;

	char *copy = g_strdup(name);

	names->bytes += strlen(name);
	g_hash_table_insert(names->numbers, copy, GUINT_TO_POINTER(names->texts->len));
	g_ptr_array_add(names->texts, copy);
	return names->texts->len - 1;
}

json_object *names_json(const struct names *names)
{
	json_object *list = json_object_new_array();

	for (guint i = 0; i < names->texts->len; i++)
		json_object_array_add(list, page_name(names->texts->pdata[i]));
	return list;
}

static json_object *text_within(const char *text, size_t limit)
{
	if (strlen(text) <= limit)
		return json_text(text);

	int length = (int)(g_utf8_prev_char(text + limit + 1) - text);
	g_autofree char *start = g_strdup_printf("%.*s...", length, text);

	return json_text(start);
}

json_object *page_name(const char *text)
{
	g_autofree char *safe = text ? printable(text) : NULL;

	return safe ? text_within(safe, MAX_NAME_BYTES) : NULL;
}

json_object *page_paragraph(const char *text)
{
	if (!text)
		return NULL;

	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (char **line = lines; *line; line++) {
		g_autofree char *unsafe = *line;

		*line = printable(unsafe);
	}

	g_autofree char *safe = g_strjoinv("\n", lines);

	return text_within(g_strchomp(safe), MAX_PARAGRAPH_BYTES);
}
