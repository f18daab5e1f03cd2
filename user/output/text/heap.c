#include "output/text/heap.h"

void put_pools(const struct writer *writer, const struct collection *collection)
{
	const struct maybe *figures = collection->figures;

	for (size_t i = 0; i < collection->pools.count; i++) {
		const struct memory_pool *pool = &collection->pools.items[i];

		put(writer, "%s%s %s>%s", i ? ", " : DETAIL_INDENT, pool->name ?: "?",
		    SIZE(pool->before), SIZE(pool->after));
		if (pool->max.known)
			put(writer, " of %s", SIZE(pool->max));
	}
	if (collection->pools.count)
		end_line(writer);
	if (!figures[FIGURE_LIVE_BYTES].known)
		return;
	put(writer, DETAIL_INDENT "live set %s", SIZE(figures[FIGURE_LIVE_BYTES]));
	if (figures[FIGURE_HEAP_MAX_BYTES].known)
		put(writer, " of %s", SIZE(figures[FIGURE_HEAP_MAX_BYTES]));
	end_line(writer);
}

static void put_use(const struct writer *writer, const char *label, struct maybe used,
		    struct maybe max)
{
	put_column(writer, label, LABEL_WIDTH);
	put(writer, "%8s %8s", SIZE(used), SIZE(max));
	if (used.known && max.value)
		put(writer, " %7.0f%%", 100.0 * (double)used.value / (double)max.value);
	end_line(writer);
}

void put_heap(const struct writer *writer, const struct summary *summary)
{
	const struct maybe *figures = summary->figures;

	if (!figures[FIGURE_HEAP_AFTER].known && !figures[FIGURE_LIVE_BYTES].known)
		return;
	put_head(writer, "AFTER THE LATEST COLLECTION", "  IN USE    LIMIT     FULL");
	put_use(writer, "heap", figures[FIGURE_HEAP_AFTER], figures[FIGURE_HEAP_MAX_BYTES]);
	for (size_t i = 0; i < summary->pools.count; i++) {
		const struct memory_pool *pool = &summary->pools.items[i];

		put_use(writer, pool->name ?: "?", pool->after, pool->max);
	}
	if (figures[FIGURE_LIVE_BYTES].known) {
		put_use(writer, "live set", figures[FIGURE_LIVE_BYTES],
			figures[FIGURE_HEAP_MAX_BYTES]);
		return;
	}
	put_column(writer, "live set", LABEL_WIDTH);
	put(writer, "not measured: no collection has shown it");
	end_line(writer);
}
