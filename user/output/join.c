#include "output/join.h"

#include "base/clock.h"

#include <errno.h>

#define MAX_HELD 64
/* A collection and its pause are sent together, so one that has waited this long is alone. */
#define MAX_WAIT_NS (200 * NS_PER_MS)

struct held {
	struct record *record;
	uint64_t since_ns;
};

struct join {
	GPtrArray *outputs;
	GArray *held; /* oldest first */
};

struct join *join_new(void)
{
	struct join *join = g_new0(struct join, 1);

	join->outputs = g_ptr_array_new();
	join->held = g_array_new(FALSE, FALSE, sizeof(struct held));
	return join;
}

void join_add_output(struct join *join, struct output *output)
{
	g_ptr_array_add(join->outputs, output);
}

static void join_write(struct join *join, const struct record *record)
{
	for (guint i = 0; i < join->outputs->len; i++) {
		struct output *output = join->outputs->pdata[i];

		output->write(output, record);
	}
}

/* Writes a held collection, and hands it to the caller. */
static struct record *release(struct join *join, guint index)
{
	struct record *record = g_array_index(join->held, struct held, index).record;

	g_array_remove_index(join->held, index);
	join_write(join, record);
	return record;
}

static bool works_for(const struct pause *pause, const struct collection *collection)
{
	for (size_t i = 0; i < pause->gc_ids.count; i++)
		if (collection->gc_id.known && pause->gc_ids.items[i] == collection->gc_id.value)
			return true;
	return false;
}

/* A pause settles what is held for its domain. The target's other turning points settle all. */
static void settle(struct join *join, struct record *next)
{
	struct pause *pause = next->type == RECORD_PAUSE ? &next->pause : NULL;
	g_autoptr(GPtrArray) released = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);

	for (guint i = 0; i < join->held->len;) {
		struct record *held = g_array_index(join->held, struct held, i).record;
		struct collection *collection = &held->collection;

		if (held->target.value != next->target.value ||
		    (pause && pause->domain.value != collection->domain.value)) {
			i++;
			continue;
		}
		collection->joined = pause && works_for(pause, collection);
		if (collection->joined)
			*RECORD_APPEND(next, pause->collections) = collection;
		g_ptr_array_add(released, release(join, i));
	}
	join_write(join, next);
}

void join_push(struct join *join, struct record *record)
{
	if (record->type == RECORD_COLLECTION && !record->collection.concurrent) {
		struct held held = { record, monotonic_ns() };

		if (join->held->len == MAX_HELD)
			record_free(release(join, 0));
		g_array_append_val(join->held, held);
		return;
	}
	if (record->type == RECORD_PAUSE || record->type == RECORD_DETACH ||
	    (record->type == RECORD_SUMMARY && record->summary.final))
		settle(join, record);
	else
		join_write(join, record);
	record_free(record);
}

bool join_flush(struct join *join)
{
	uint64_t now_ns = monotonic_ns();
	int failure = 0;

	while (join->held->len &&
	       now_ns - g_array_index(join->held, struct held, 0).since_ns > MAX_WAIT_NS)
		record_free(release(join, 0));
	for (guint i = 0; i < join->outputs->len; i++) {
		struct output *output = join->outputs->pdata[i];

		if (!output->flush(output))
			failure = errno;
	}
	errno = failure;
	return !failure;
}

int join_close(struct join *join)
{
	int failure = 0;

	while (join->held->len)
		record_free(release(join, 0));
	join_flush(join);
	for (guint i = 0; i < join->outputs->len; i++) {
		struct output *output = join->outputs->pdata[i];

		failure = output->close(output) ?: failure;
	}
	g_ptr_array_unref(join->outputs);
	g_array_unref(join->held);
	g_free(join);
	return failure;
}
