#include "output/text/title.h"

#include <inttypes.h>

/* "Young" does not tell .NET's generations 0 and 1 apart. CPython has them as its causes. */
static void add_generation(GString *title, const struct collection *collection)
{
	struct maybe generation = collection->figures[FIGURE_GENERATION];

	if (generation.known && !g_str_has_prefix(collection->cause ?: "", "generation"))
		g_string_append_printf(title, " gen%" PRIu64, generation.value);
}

/* "Young+Full (Allocation Failure) (promotion failed)", or NULL if a kind is not known. */
static char *title_of(const struct collection *const *collections, size_t count)
{
	g_autoptr(GString) title = g_string_new(NULL);

	for (size_t i = 0; i < count; i++) {
		const char *kind = collections[i]->kind;

		if (!kind || !*kind)
			return NULL;
		g_string_append_printf(title, "%s%c%s", i ? "+" : "", g_ascii_toupper(*kind),
				       kind + 1);
		add_generation(title, collections[i]);
	}
	if (!count)
		return NULL;
	if (collections[0]->cause)
		g_string_append_printf(title, " (%s)", collections[0]->cause);
	for (size_t i = 0; i < count; i++)
		if (collections[i]->failure)
			g_string_append_printf(title, " (%s)", collections[i]->failure);
	return g_strdup(title->str);
}

char *collection_title(const struct collection *collection)
{
	return title_of(&collection, 1) ?: g_strdup("Collection");
}

/* A pause that is not the collector's keeps its own name, although it may hold a collection. */
char *pause_title(const struct record *record)
{
	const struct pause *pause = &record->pause;
	g_autofree char *collections =
		pause->gc ? title_of(pause->collections.items, pause->collections.count) : NULL;
	const char *name = collections ?: pause->operation ?: "Pause";

	if (record->type == RECORD_OPEN_PAUSE)
		return g_strconcat(name, " (still open)", NULL);
	if (pause->unfinished)
		return g_strconcat(name, " (unfinished)", NULL);
	return g_strconcat(name, !pause->gc && pause->gc_ids.count ? " (with a GC)" : "", NULL);
}
