#include "runtime/hotspot/ranking.h"

#include <string.h>

#define TOP_ROWS 10

GHashTable *ranking_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static uint64_t count_of(GHashTable *ranking, const char *label)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(ranking, label));
}

void ranking_count(GHashTable *ranking, const char *label, uint64_t count)
{
	if (count)
		g_hash_table_insert(ranking, g_strdup(label),
				    GSIZE_TO_POINTER(count_of(ranking, label) + count));
}

static int largest_first(gconstpointer first, gconstpointer second, gpointer ranking)
{
	uint64_t a = count_of(ranking, first), b = count_of(ranking, second);

	return a == b ? strcmp(first, second) : (a < b) - (a > b);
}

void ranking_store(GHashTable *ranking, const char *name, struct record *summary)
{
	g_autoptr(GList) labels =
		g_list_sort_with_data(g_hash_table_get_keys(ranking), largest_first, ranking);
	const GList *label = labels;

	for (int row = 0; label && row < TOP_ROWS; row++, label = label->next)
		*RECORD_APPEND(summary, summary->summary.rankings) =
			(struct ranking){ name, record_text(summary, label->data),
					  known(count_of(ranking, label->data)) };
}
