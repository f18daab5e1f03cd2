#include "model/record.h"

#include "base/clock.h"

#include <gctrace/translate.h>
#include <string.h>

struct record *record_new(enum record_type type)
{
	struct record *record = g_new0(struct record, 1);

	record->type = type;
	record->time_ns = known(wall_clock_ns());
	record->owned = g_ptr_array_new_with_free_func(g_free);
	return record;
}

void record_free(struct record *record)
{
	if (!record)
		return;
	g_ptr_array_unref(record->owned);
	g_free(record);
}

void *record_keep(struct record *record, void *memory)
{
	if (memory)
		g_ptr_array_add(record->owned, memory);
	return memory;
}

const char *record_text(struct record *record, const char *text)
{
	return record_keep(record, g_strdup(text));
}

const char *record_translate(struct record *record, translate_fn translate, uint64_t value)
{
	char text[GCTRANSLATE_MAX];

	translate(text, sizeof(text), value);
	return record_text(record, text);
}

/* A list's capacity is the next power of two, so it need not be stored. */
void *record_grow(struct record *record, void *items, size_t count, size_t item_size)
{
	if (count & (count - 1))
		return items;

	void *larger = record_keep(record, g_malloc0_n(count ? 2 * count : 1, item_size));

	return count ? memcpy(larger, items, count * item_size) : larger;
}

GPtrArray *records_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
}

struct record *record_share(const struct record *record)
{
	g_ptr_array_ref(record->owned);
	return g_memdup2(record, sizeof(*record));
}
