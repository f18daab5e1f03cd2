#include "output/text/heap.h"

#include "base/clock.h"
#include "output/text/evacuation.h"

#include <inttypes.h>

void put_pools(const struct writer *writer, const struct collection *collection)
{
	const struct maybe *figures = collection->figures;

	for (size_t i = 0; i < collection->pools.count; i++) {
		const struct memory_pool *pool = &collection->pools.items[i];

		put(writer, "%s", i ? ", " : DETAIL_INDENT);
		put_phrase(writer, "%s %s>%s", pool->name ?: "?", SIZE(pool->before),
			   SIZE(pool->after));
		if (pool->max.known)
			put_phrase(writer, " of %s", SIZE(pool->max));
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
	put_labelled(writer, label, "%8s %8s", SIZE(used), SIZE(max));
	if (used.known && max.value)
		put(writer, " %7.0f%%", 100.0 * (double)used.value / (double)max.value);
	end_line(writer);
}

static void put_uses(const struct writer *writer, const struct summary *summary)
{
	const struct maybe *figures = summary->figures;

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
	put_labelled(writer, "live set", "not measured: no collection has shown it");
	end_line(writer);
}

static void put_rate(const struct writer *writer, const char *what, struct maybe bytes,
		     struct maybe over_ns, const char *covering)
{
	if (!bytes.known || !over_ns.value)
		return;

	double rate = (double)bytes.value * NS_PER_S / (double)over_ns.value;

	put(writer, "%s %s/s (%s %s)", what, SIZE(known((uint64_t)MIN(rate, 0x1p63))), SIZE(bytes),
	    covering);
	end_line(writer);
}

static bool has_evacuated(const struct maybe *figures)
{
	for (unsigned int i = FIGURE_EVACUATION; i < FIGURE_COUNT; i++)
		if (figures[i].value)
			return true;
	return false;
}

static void put_sums(const struct writer *writer, const struct summary *summary)
{
	const struct maybe *figures = summary->figures;
	g_autofree char *between = g_strdup_printf("in %s between the first and last collections",
						   DURATION(figures[FIGURE_ALLOCATION_NS]));

	put_rate(writer, "allocation rate", figures[FIGURE_ALLOCATED_BYTES],
		 figures[FIGURE_ALLOCATION_NS], between);
	put_rate(writer, "promotion rate", figures[FIGURE_PROMOTED_BYTES], summary->traced_ns,
		 "in all");
	if (figures[FIGURE_OBJECTS_COLLECTED].known) {
		put(writer, "%" PRIu64 " objects collected",
		    figures[FIGURE_OBJECTS_COLLECTED].value);
		end_line(writer);
	}
	if (has_evacuated(figures))
		put_evacuation(writer, "evacuation: ", figures);
}

void put_heap(const struct writer *writer, const struct summary *summary)
{
	const struct maybe *figures = summary->figures;
	bool has_table = figures[FIGURE_HEAP_AFTER].value || figures[FIGURE_LIVE_BYTES].value ||
			 (figures[FIGURE_HEAP_AFTER].known && figures[FIGURE_HEAP_MAX_BYTES].value);
	g_autoptr(GString) sums = g_string_new(NULL);

	put_sums(&(struct writer){ writer->style, sums }, summary);
	if (has_table)
		put_uses(writer, summary);
	else if (sums->len)
		end_line(writer);
	g_string_append(writer->out, sums->str);
}
