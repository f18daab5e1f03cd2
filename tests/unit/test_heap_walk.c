/* The heap walker against a collector that acts at just the wrong moment. */
#include "base/clock.h"
#include "fake_heap.h"
#include "runtime/hotspot/heap/walk.h"
#include "runtime/hotspot/symbol_text.h"
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

#define LAST (FAKE_REGIONS - 1)
/* For tests in which the walker must not give up, and those in which it must. */
#define LONG_PATIENCE_NS (60 * NS_PER_S)
#define SHORT_PATIENCE_NS (20 * NS_PER_MS)

/* What the collector does after the first piece of a pass, in so many passes. */
struct script {
	void (*act)(void);
	unsigned int passes;
};

static bool act_after_a_piece(uint64_t done_bytes, uint64_t total_bytes G_GNUC_UNUSED,
			      void *context)
{
	struct script *script = context;

	if (done_bytes == FAKE_REGION_BYTES && script->passes) {
		script->passes--;
		script->act();
	}
	return true;
}

static struct record *walk(const struct heap_layout *layout, uint64_t patience_ns,
			   struct script script)
{
	struct record *record = heap_walk(
		layout, &(struct walk_options){ patience_ns, act_after_a_piece, &script }, NULL);

	assert_non_null(record);
	return record;
}

static uint64_t instances(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->heap.classes.count; i++)
		if (!strcmp(record->heap.classes.items[i].name, name))
			return record->heap.classes.items[i].instances.value;
	return 0;
}

static void assert_exact(const struct record *record, uint64_t of_a, uint64_t of_b)
{
	assert_int_equal(instances(record, "p.A"), of_a);
	assert_int_equal(instances(record, "p.B"), of_b);
	assert_int_equal(record->heap.skipped_bytes.value, 0);
	assert_false(record->heap.estimate);
}

static void every_shape_has_its_size_with_every_header(void **state G_GNUC_UNUSED)
{
	for (enum fake_headers headers = 0; headers < HEADER_KINDS; headers++) {
		const struct heap_layout *layout = fake_heap_reset(headers);

		for (enum fake_class class = CLASS_A; class < CLASS_UNLOADED; class ++)
			fake_fill(class, TAG_OLD, class);

		g_autoptr(record_t) record = walk(layout, LONG_PATIENCE_NS, (struct script){ 0 });

		assert_exact(record, FAKE_OBJECTS, FAKE_OBJECTS);
		assert_int_equal(instances(record, "byte[]"), FAKE_OBJECTS);
		assert_int_equal(instances(record, "java.lang.Class"), FAKE_OBJECTS);
		assert_int_equal(instances(record, "jdk.internal.vm.StackChunk"), FAKE_OBJECTS);
	}
}

static void stale_objects_in_a_tlab_are_not_counted(void **state G_GNUC_UNUSED)
{
	const struct heap_layout *layout = fake_heap_reset(HEADERS_COMPRESSED);

	fake.thread.start = fake_fill(0, TAG_EDEN, CLASS_A);
	fake.thread.top = fake.thread.start + 2UL * FAKE_OBJECT_BYTES;
	fake.thread.end = fake.thread.top + 10UL * FAKE_OBJECT_BYTES;

	g_autoptr(record_t) record = walk(layout, LONG_PATIENCE_NS, (struct script){ 0 });

	assert_exact(record, FAKE_OBJECTS - 10, 0);
	assert_int_equal(record->heap.unused_tlab_bytes.value, 10 * FAKE_OBJECT_BYTES);
}

/* Three regions of A and then one of B. */
static struct heap_layout *heap_of_a_and_b(void)
{
	struct heap_layout *layout = fake_heap_reset(HEADERS_COMPRESSED);

	for (unsigned int region = 0; region < 3; region++)
		fake_fill(region, TAG_OLD, CLASS_A);
	fake_fill(3, TAG_OLD, CLASS_B);
	return layout;
}

static void collect(void)
{
	fake.collections++;
	fake.safepoint_counter += 2;
}

static void evacuate_b(void)
{
	fake_fill(LAST, TAG_OLD, CLASS_B);
	fake.regions[3].tag = TAG_FREE;
	collect();
}

/* Every region still ends on its top, and one that goes on counts A twice and B never. */
static void swap_a_and_b(void)
{
	fake_fill(0, TAG_OLD, CLASS_B);
	fake_fill(3, TAG_OLD, CLASS_A);
	collect();
}

static void swap_in_two_collections(void)
{
	swap_a_and_b();
	collect();
}

static void swap_in_a_remark_and_a_collection(void)
{
	swap_a_and_b();
	fake.safepoint_counter += 2;
	fake.bitmap = (uintptr_t)&fake.other_bits_at;
}

static void swap_in_a_full_collection(void)
{
	swap_a_and_b();
	fake.full_collections++;
}

static void swap_in_a_failed_evacuation(void)
{
	swap_a_and_b();
	fake.regions[3].version++;
}

static void what_a_collection_moved_is_read_again(void **state G_GNUC_UNUSED)
{
	void (*const acts[])(void) = { evacuate_b, swap_in_two_collections,
				       swap_in_a_remark_and_a_collection, swap_in_a_full_collection,
				       swap_in_a_failed_evacuation };

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(acts); i++) {
		struct heap_layout *layout = heap_of_a_and_b();

		if (i % 2) /* as since JDK 21 */
			layout->bitmap_at = layout->fields.marked_limit = 0;

		g_autoptr(record_t) record =
			walk(layout, LONG_PATIENCE_NS, (struct script){ acts[i / 2], 1 });

		assert_exact(record, 3UL * FAKE_OBJECTS, FAKE_OBJECTS);
	}
}

static void young_collections_cost_only_eden(void **state G_GNUC_UNUSED)
{
	const struct heap_layout *layout = heap_of_a_and_b();

	fake_fill(LAST, TAG_EDEN, CLASS_B);

	g_autoptr(record_t) record =
		walk(layout, LONG_PATIENCE_NS, (struct script){ collect, UINT_MAX });

	assert_int_equal(instances(record, "p.A"), 3 * FAKE_OBJECTS);
	assert_int_equal(instances(record, "p.B"), FAKE_OBJECTS);
	assert_string_equal(record->heap.spaces.items[0].name, "eden");
	assert_int_equal(record->heap.spaces.items[0].skipped_bytes.value, FAKE_REGION_BYTES);
	assert_true(record->heap.estimate);
}

static void a_pause_that_never_ends_gets_an_estimate(void **state G_GNUC_UNUSED)
{
	const struct heap_layout *layout = heap_of_a_and_b();

	fake.in_pause = true;

	g_autoptr(record_t) record = walk(layout, SHORT_PATIENCE_NS, (struct script){ 0 });

	assert_int_equal(instances(record, "p.A"), 3 * FAKE_OBJECTS);
	assert_contains(record->heap.estimate_reason, "never left the heap alone");
}

static void an_estimate_skips_what_is_no_object(void **state G_GNUC_UNUSED)
{
	struct heap_layout *layout = heap_of_a_and_b();

	layout->inexact_because = "a test";
	memset(fake.memory[1] + 4UL * FAKE_OBJECT_BYTES, 0xab, 3UL * FAKE_OBJECT_BYTES);

	g_autoptr(record_t) record = walk(layout, LONG_PATIENCE_NS, (struct script){ 0 });

	/* The object before the three is not trusted either. */
	assert_int_equal(instances(record, "p.A"), 3 * FAKE_OBJECTS - 4);
	assert_int_equal(record->heap.skipped_bytes.value, 4 * FAKE_OBJECT_BYTES);
}

static void only_marked_objects_count_below_the_limit(void **state G_GNUC_UNUSED)
{
	const struct heap_layout *layout = fake_heap_reset(HEADERS_COMPRESSED);

	fake.regions[0].marked_limit =
		fake_fill(0, TAG_OLD, CLASS_UNLOADED) + 30UL * FAKE_OBJECT_BYTES;
	fake_put(0, 20, CLASS_A);
	fake.bits[1] = 1UL << (20 * FAKE_OBJECT_BYTES / WORD_BYTES - 64);
	fake_put(0, 30, CLASS_B);
	fake_put(0, 31, CLASS_B);

	g_autoptr(record_t) record = walk(layout, LONG_PATIENCE_NS, (struct script){ 0 });

	assert_exact(record, 1, 2);
	assert_int_equal(instances(record, "p.Unloaded"), 0);
}

static void an_unloaded_class_is_in_no_count_before_the_scrubbing(void **state G_GNUC_UNUSED)
{
	const struct heap_layout *layout = heap_of_a_and_b();

	fake.regions[LAST].parsable_bottom =
		fake_fill(LAST, TAG_OLD, CLASS_UNLOADED) + FAKE_REGION_BYTES;

	g_autoptr(record_t) record = walk(layout, SHORT_PATIENCE_NS, (struct script){ 0 });

	assert_int_equal(instances(record, "p.Unloaded"), 0);
	assert_int_equal(instances(record, "p.A"), 3 * FAKE_OBJECTS);
	assert_int_equal(record->heap.skipped_bytes.value, FAKE_REGION_BYTES);
}

static void untouched_pages_read_as_zeros_and_stay_untouched(void **state G_GNUC_UNUSED)
{
	size_t page = (size_t)getpagesize();
	/* Shared memory, as ZGC's heap is: there a read would take a real page. */
	char *memory =
		mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	g_autofree char *copy = g_strnfill(2 * page, '?');
	unsigned char is_resident[3];

	memory[page - 1] = 'a';
	memory[2 * page] = 'b';
	resident_read(fake_heap_reset(HEADERS_PLAIN)->memory, (uintptr_t)memory + page - 1, copy,
		      page + 2);
	assert_string_equal(copy, "a");
	assert_memory_equal(copy + page, "\0b?", 3);
	assert_int_equal(mincore(memory, 3 * page, is_resident), 0);
	assert_int_equal(is_resident[1] & 1, 0);
	munmap(memory, 3 * page);
}

static void classes_are_spelt_as_in_java(void **state G_GNUC_UNUSED)
{
	static const char *const names[][2] = {
		{ "[B", "byte[]" },
		{ "[[Z", "boolean[][]" },
		{ "B", "B" },
		{ "[LB;", "B[]" },
		{ "[Ljava/util/HashMap$Node;", "java.util.HashMap$Node[]" },
		{ "a/B$$Lambda+0x1f", "a.B$$Lambda/0x1f" },
		{ "[", NULL },
		{ "[L;", NULL },
		{ "[Q", NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		struct symbol_bytes symbol = { .length = strlen(names[i][0]) };

		memcpy(symbol.bytes, names[i][0], symbol.length);

		g_autofree char *name = symbol_class_name(&symbol);

		assert_string_equal(name ?: "none", names[i][1] ?: "none");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_shape_has_its_size_with_every_header),
		cmocka_unit_test(stale_objects_in_a_tlab_are_not_counted),
		cmocka_unit_test(what_a_collection_moved_is_read_again),
		cmocka_unit_test(young_collections_cost_only_eden),
		cmocka_unit_test(a_pause_that_never_ends_gets_an_estimate),
		cmocka_unit_test(an_estimate_skips_what_is_no_object),
		cmocka_unit_test(only_marked_objects_count_below_the_limit),
		cmocka_unit_test(an_unloaded_class_is_in_no_count_before_the_scrubbing),
		cmocka_unit_test(untouched_pages_read_as_zeros_and_stay_untouched),
		cmocka_unit_test(classes_are_spelt_as_in_java),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
