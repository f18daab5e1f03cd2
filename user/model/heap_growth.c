#include "model/heap_growth.h"

#include <stdlib.h>
#include <string.h>

/* A class in the first walk. */
struct baseline {
	int64_t bytes;
	int64_t survived_bytes;
	char name[];
};

struct heap_growth {
	GHashTable *baselines; /* by name; NULL before the first walk */
	uint64_t first_ns;
	uint64_t first_collections;
	bool first_is_estimate;
	bool has_collected;
};

struct heap_growth *heap_growth_new(void)
{
	return g_new0(struct heap_growth, 1);
}

void heap_growth_free(struct heap_growth *growth)
{
	g_clear_pointer(&growth->baselines, g_hash_table_unref);
	g_free(growth);
}

static int64_t survived_bytes(const struct class_count *class)
{
	return (int64_t)(class->bytes.value - class->eden_bytes);
}

static void take_first(struct heap_growth *growth, const struct record *walk)
{
	growth->baselines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	growth->first_ns = walk->time_ns.value;
	growth->first_is_estimate = walk->heap.estimate;
	growth->first_collections = walk->heap.collections;
	for (size_t i = 0; i < walk->heap.classes.count; i++) {
		const struct class_count *class = &walk->heap.classes.items[i];
		struct baseline *first = g_malloc0(sizeof(*first) + strlen(class->name) + 1);

		first->bytes = (int64_t) class->bytes.value;
		first->survived_bytes = survived_bytes(class);
		memcpy(first->name, class->name, strlen(class->name));
		g_hash_table_insert(growth->baselines, first->name, first);
	}
}

/*
 * What was alive in eden at the first walk has been promoted by now, and is no growth. It shows as
 * a rise outside eden that the class as a whole does not have.
 */
static void add_first_survivors(struct baseline *first, const struct class_count *class)
{
	int64_t outside_eden = survived_bytes(class) - first->survived_bytes;
	int64_t in_all = (int64_t) class->bytes.value - first->bytes;

	first->survived_bytes += MAX(outside_eden - MAX(in_all, 0), 0);
}

static bool has_generations(const struct class_histogram *heap)
{
	for (size_t i = 0; i < heap->spaces.count; i++)
		if (!strcmp(heap->spaces.items[i].name, UNDIVIDED_HEAP))
			return false;
	return true;
}

void heap_growth_measure(struct heap_growth *growth, struct record *walk)
{
	struct class_histogram *heap = &walk->heap;

	if (!growth->baselines) {
		take_first(growth, walk);
		return;
	}

	bool had_collected = growth->has_collected;

	growth->has_collected |= heap->collections != growth->first_collections;
	if (growth->first_is_estimate && !heap->estimate) {
		heap->estimate = true;
		heap->estimate_reason =
			"the counts are exact, but those of the first walk were not";
	}
	heap->growth_ns = known(MAX(walk->time_ns.value, growth->first_ns) - growth->first_ns);
	heap->growth_includes_eden = !growth->has_collected || !has_generations(heap);
	for (size_t i = 0; i < heap->classes.count; i++) {
		struct class_count *class = &heap->classes.items[i];
		struct baseline none = { 0 };
		struct baseline *first =
			g_hash_table_lookup(growth->baselines, class->name) ?: &none;

		if (growth->has_collected && !had_collected)
			add_first_survivors(first, class);
		class->growth_bytes =
			known((uint64_t)(heap->growth_includes_eden
						 ? (int64_t) class->bytes.value - first->bytes
						 : survived_bytes(class) - first->survived_bytes));
	}
}

static int size_order(const void *first, const void *second)
{
	const struct class_count *a = first, *b = second;

	return (a->bytes.value < b->bytes.value) - (a->bytes.value > b->bytes.value)
		       ?: g_strcmp0(a->name, b->name);
}

int class_growth_order(const void *first, const void *second)
{
	int64_t a = (int64_t)((const struct class_count *)first)->growth_bytes.value;
	int64_t b = (int64_t)((const struct class_count *)second)->growth_bytes.value;

	return (a < b) - (a > b) ?: size_order(first, second);
}

void heap_keep_top(struct record *walk, size_t count)
{
	struct class_histogram *heap = &walk->heap;

	heap->class_count = known(heap->classes.count);
	heap->instances = heap->bytes = known(0);
	for (size_t i = 0; i < heap->classes.count; i++) {
		add_up(&heap->instances, heap->classes.items[i].instances);
		add_up(&heap->bytes, heap->classes.items[i].bytes);
	}
	qsort(heap->classes.items, heap->classes.count, sizeof(*heap->classes.items),
	      class_growth_order);
	heap->classes.count = MIN(heap->classes.count, count);
	qsort(heap->classes.items, heap->classes.count, sizeof(*heap->classes.items), size_order);
}
