/* What counts as growth between walks of a heap. */
#include "model/heap_growth.h"
#include "support.h"

struct use {
	uint64_t outside_eden;
	uint64_t in_eden;
};

static int64_t growth_at(struct heap_growth *growth, uint64_t collections, struct use use)
{
	g_autoptr(record_t) walk = record_new(RECORD_HEAP);

	walk->heap.collections = collections;
	*RECORD_APPEND(walk, walk->heap.classes) =
		(struct class_count){ "A", .bytes = known(use.outside_eden + use.in_eden),
				      .eden_bytes = use.in_eden };
	heap_growth_measure(growth, walk);
	return (int64_t)walk->heap.classes.items[0].growth_bytes.value;
}

static void garbage_in_eden_is_no_growth_once_there_are_collections(void **state G_GNUC_UNUSED)
{
	g_autoptr(heap_growth_t) growth = heap_growth_new();

	growth_at(growth, 5, (struct use){ 100, 0 });
	assert_int_equal(growth_at(growth, 5, (struct use){ 100, 700 }), 700);
	assert_int_equal(growth_at(growth, 6, (struct use){ 110, 900 }), 10);
	assert_int_equal(growth_at(growth, 9, (struct use){ 130, 0 }), 30);
	assert_int_equal(growth_at(growth, 12, (struct use){ 60, 500 }), -40);
}

static void what_was_already_there_does_not_grow_by_its_promotion(void **state G_GNUC_UNUSED)
{
	g_autoptr(heap_growth_t) growth = heap_growth_new();

	growth_at(growth, 0, (struct use){ 0, 500 });
	assert_int_equal(growth_at(growth, 1, (struct use){ 520, 0 }), 20);
	assert_int_equal(growth_at(growth, 2, (struct use){ 540, 0 }), 40);
}

static void growth_since_an_estimate_is_one(void **state G_GNUC_UNUSED)
{
	g_autoptr(heap_growth_t) growth = heap_growth_new();
	g_autoptr(record_t) first = record_new(RECORD_HEAP);
	g_autoptr(record_t) second = record_new(RECORD_HEAP);

	first->heap.estimate = true;
	heap_growth_measure(growth, first);
	heap_growth_measure(growth, second);
	assert_true(second->heap.estimate);
	assert_contains(second->heap.estimate_reason, "first walk");
}

static void the_top_is_chosen_by_growth_and_listed_by_size(void **state G_GNUC_UNUSED)
{
	g_autoptr(record_t) walk = record_new(RECORD_HEAP);
	struct class_count classes[] = {
		{ "shrinks", known(1), known(900), known((uint64_t)-5), 0 },
		{ "leaks", known(1), known(50), known(40), 0 },
		{ "steady", known(1), known(500), known(0), 0 },
	};

	walk->heap.classes.items = classes;
	walk->heap.classes.count = G_N_ELEMENTS(classes);
	heap_keep_top(walk, 2);
	assert_int_equal(walk->heap.classes.count, 2);
	assert_string_equal(classes[0].name, "steady");
	assert_string_equal(classes[1].name, "leaks");
	assert_int_equal(walk->heap.bytes.value, 1450);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(garbage_in_eden_is_no_growth_once_there_are_collections),
		cmocka_unit_test(what_was_already_there_does_not_grow_by_its_promotion),
		cmocka_unit_test(growth_since_an_estimate_is_one),
		cmocka_unit_test(the_top_is_chosen_by_growth_and_listed_by_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
