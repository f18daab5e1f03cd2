#include "output/join.h"
#include "support.h"

#include <errno.h>
#include <inttypes.h>

#define MORE_THAN_IS_HELD 200

/* Notes each record: "c7" for a collection, "c7+" if joined, "p(7,8)" for a pause with two. */
struct fixture {
	struct output output;
	struct join *join;
	GString *written;
	int failure;
};

static void note(struct output *output, const struct record *record)
{
	GString *written = ((struct fixture *)output)->written;

	g_string_append(written, written->len ? " " : "");
	if (record->type == RECORD_COLLECTION) {
		g_string_append_printf(written, "c%" PRIu64 "%s", record->collection.gc_id.value,
				       record->collection.joined ? "+" : "");
	} else if (record->type == RECORD_PAUSE) {
		g_string_append(written, "p(");
		for (size_t i = 0; i < record->pause.collections.count; i++)
			g_string_append_printf(written, "%s%" PRIu64, i ? "," : "",
					       record->pause.collections.items[i]->gc_id.value);
		g_string_append(written, ")");
	} else {
		g_string_append(written, "other");
	}
}

static bool flush(struct output *output)
{
	errno = ((struct fixture *)output)->failure;
	return !errno;
}

static int keep(struct output *output G_GNUC_UNUSED)
{
	return 0;
}

static struct fixture test;

static int setup(void **state G_GNUC_UNUSED)
{
	test = (struct fixture){ { note, flush, keep }, join_new(), g_string_new(NULL), 0 };
	join_add_output(test.join, &test.output);
	return 0;
}

static int teardown(void **state G_GNUC_UNUSED)
{
	g_clear_pointer(&test.join, join_close);
	g_string_free(test.written, TRUE);
	return 0;
}

static struct record *record_of(uint64_t target, enum record_type type)
{
	struct record *record = record_new(type);

	record->target = known(target);
	return record;
}

static struct record *collection_of(uint64_t target, uint64_t gc_id)
{
	struct record *record = record_of(target, RECORD_COLLECTION);

	record->collection.gc_id = known(gc_id);
	return record;
}

/* It worked for `count` collections, from `first_id` on. */
static struct record *pause_of(uint64_t target, uint64_t first_id, uint64_t count)
{
	struct record *record = record_of(target, RECORD_PAUSE);

	for (uint64_t i = 0; i < count; i++)
		*RECORD_APPEND(record, record->pause.gc_ids) = first_id + i;
	return record;
}

static void push(struct record *record)
{
	join_push(test.join, record);
}

#define assert_written(text) assert_string_equal(test.written->str, text)

static void collections_wait_for_their_pause(void **state G_GNUC_UNUSED)
{
	push(collection_of(1, 7));
	push(collection_of(1, 8));
	assert_written("");
	push(pause_of(1, 7, 2));
	assert_written("c7+ c8+ p(7,8)");
}

static void pause_is_not_held_for_its_collection(void **state G_GNUC_UNUSED)
{
	push(pause_of(1, 7, 1));
	assert_written("p()");
}

static void concurrent_collection_passes_those_that_wait(void **state G_GNUC_UNUSED)
{
	struct record *cycle = collection_of(1, 6);

	cycle->collection.concurrent = true;
	push(collection_of(1, 7));
	push(cycle);
	push(pause_of(1, 6, 2));
	assert_written("c6 c7+ p(7)");
}

static void next_pause_releases_one_whose_pause_was_lost(void **state G_GNUC_UNUSED)
{
	push(collection_of(1, 7));
	push(collection_of(1, 8));
	push(pause_of(1, 8, 1));
	assert_written("c7 c8+ p(8)");
}

static void targets_and_domains_are_kept_apart(void **state G_GNUC_UNUSED)
{
	struct record *other_domain = pause_of(1, 7, 1);

	other_domain->pause.domain = known(5);
	push(collection_of(1, 7));
	push(pause_of(2, 7, 1));
	push(other_domain);
	push(record_of(2, RECORD_DETACH));
	push(pause_of(1, 7, 1));
	assert_written("p() p() other c7+ p(7)");
}

static void collection_without_an_id_joins_no_pause(void **state G_GNUC_UNUSED)
{
	push(record_of(1, RECORD_COLLECTION));
	push(pause_of(1, 0, 1));
	assert_written("c0 p()");
}

static void only_the_end_of_a_target_releases_it_early(void **state G_GNUC_UNUSED)
{
	struct record *final = record_of(1, RECORD_SUMMARY);

	final->summary.final = true;
	push(collection_of(1, 7));
	push(record_of(1, RECORD_SUMMARY));
	push(record_of(1, RECORD_DETACH));
	push(collection_of(1, 8));
	push(final);
	assert_written("other c7 other c8 other");
}

static void flood_is_bounded_and_loses_nothing(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) all = g_string_new("c0");

	push(collection_of(1, 0));
	for (unsigned int id = 1; id < MORE_THAN_IS_HELD; id++) {
		push(collection_of(1, id));
		g_string_append_printf(all, " c%u", id);
	}
	assert_contains(test.written->str, " c100 ");
	g_clear_pointer(&test.join, join_close);
	assert_written(all->str);
}

static void lone_collection_is_released_in_time(void **state G_GNUC_UNUSED)
{
	push(collection_of(1, 7));
	for (int tries = 0; !test.written->len && tries < 1000; tries++) {
		assert_true(join_flush(test.join));
		g_usleep(10000);
	}
	assert_written("c7");
}

static void failure_of_an_output_is_passed_on(void **state G_GNUC_UNUSED)
{
	test.failure = ENOSPC;
	assert_false(join_flush(test.join));
	assert_int_equal(errno, ENOSPC);
}

#define join_test(name) cmocka_unit_test_setup_teardown(name, setup, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		join_test(collections_wait_for_their_pause),
		join_test(pause_is_not_held_for_its_collection),
		join_test(concurrent_collection_passes_those_that_wait),
		join_test(next_pause_releases_one_whose_pause_was_lost),
		join_test(targets_and_domains_are_kept_apart),
		join_test(collection_without_an_id_joins_no_pause),
		join_test(only_the_end_of_a_target_releases_it_early),
		join_test(flood_is_bounded_and_loses_nothing),
		join_test(lone_collection_is_released_in_time),
		join_test(failure_of_an_output_is_passed_on),
	};

	return cmocka_run_group_tests_name("join", tests, NULL, NULL);
}
