#include "output/text/classes.h"

#include "model/heap_growth.h"

#include <inttypes.h>
#include <stdlib.h>

/* Less than this part of the heap changes no conclusion. */
#define NOTABLE_TLAB_PART 100

static void put_spaces(const struct writer *writer, const struct class_histogram *heap)
{
	put(writer, "covered:");
	for (size_t i = 0; i < heap->spaces.count; i++) {
		const struct heap_space *space = &heap->spaces.items[i];

		put(writer, "%s %s %s", i ? "," : "", space->name, SIZE(space->walked_bytes));
		if (space->skipped_bytes.value)
			put(writer, " (a further %s skipped)", SIZE(space->skipped_bytes));
	}
	put(writer, "%s", heap->skipped_bytes.value ? "" : "; nothing skipped");
	end_line(writer);
}

static void put_basis(const struct writer *writer, const struct record *record)
{
	const struct class_histogram *heap = &record->heap;

	set_colour(writer, COLOUR_BOLD);
	put(writer, "pid %" PRIu64 ": %s in %" PRIu64 " objects of %" PRIu64 " classes, read in %s",
	    record->pid.value, SIZE(heap->bytes), heap->instances.value, heap->class_count.value,
	    DURATION(heap->duration_ns));
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	if (heap->estimate) {
		set_colour(writer, COLOUR_YELLOW);
		put(writer, "this is an estimate: %s", heap->estimate_reason);
		set_colour(writer, COLOUR_PLAIN);
		end_line(writer);
	}
	put_spaces(writer, heap);
	put(writer, "the counts include garbage that has not been collected yet");
	if (heap->unused_tlab_bytes.value > heap->bytes.value / NOTABLE_TLAB_PART)
		put(writer, ", and %s of unused TLAB space as %s", SIZE(heap->unused_tlab_bytes),
		    heap->filler_class);
	end_line(writer);
	if (!heap->growth_ns.known)
		return;
	put(writer, "growth is since the first walk, %s ago, %s", DURATION(heap->growth_ns),
	    heap->growth_includes_eden ? "and includes new objects that may never survive"
				       : "in objects that have survived a collection");
	end_line(writer);
}

static void put_growth(const struct writer *writer, int64_t bytes)
{
	g_autofree char *text =
		g_strconcat(bytes > 0	? "+"
			    : bytes < 0 ? "-"
					: "",
			    SIZE(known(bytes < 0 ? -(uint64_t)bytes : (uint64_t)bytes)), NULL);

	put(writer, "%9s", text);
}

void text_classes(const struct writer *writer, const struct record *record)
{
	const struct class_histogram *heap = &record->heap;
	size_t count = heap->classes.count;
	g_autofree struct class_count *classes =
		g_memdup2(heap->classes.items, count * sizeof(*classes));

	if (heap->growth_ns.known)
		end_line(writer);
	put_basis(writer, record);
	end_line(writer);
	set_colour(writer, COLOUR_DIM);
	put(writer, "%s    BYTES   SHARE   INSTANCES  CLASS",
	    heap->growth_ns.known ? "   GROWTH" : "");
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	if (count)
		qsort(classes, count, sizeof(*classes), class_growth_order);
	for (size_t i = 0; i < count; i++) {
		const struct class_count *class = &classes[i];

		if (heap->growth_ns.known)
			put_growth(writer, (int64_t) class->growth_bytes.value);
		put(writer, "%9s %6.1f%% %11" PRIu64 "  ", SIZE(class->bytes),
		    100.0 * (double)class->bytes.value / (double)MAX(heap->bytes.value, 1),
		    class->instances.value);
		put_last_column(writer, class->name);
	}
	if (count < heap->class_count.value) {
		put(writer, "(and %" PRIu64 " more; --top N lists N)",
		    heap->class_count.value - count);
		end_line(writer);
	}
}
