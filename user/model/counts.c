#include "model/counts.h"

#include "model/words.h"

#include <gctrace/translate.h>

static bool same_names(const struct count_row *a, const struct count_row *b)
{
	return !g_strcmp0(a->kind, b->kind) && !g_strcmp0(a->cause, b->cause) &&
	       !g_strcmp0(a->operation, b->operation) && !g_strcmp0(a->thread, b->thread);
}

static uint64_t size_of(const struct count_row *row)
{
	return row->sum_ns.known ? row->sum_ns.value : row->bytes.value;
}

void counts_add(struct record *summary, enum count_table table, const struct count_row *row)
{
	__auto_type rows = &summary->summary.counts[table];
	struct count_row names = *row;
	size_t at = 0;

	while (at < rows->count && !same_names(&rows->items[at], row))
		at++;
	/* As in the kernel, later threads share a row. A log may hold any number of other names. */
	if (at == rows->count && at >= (row->thread ? MAX_COUNTS : 2 * MAX_COUNTS)) {
		if (row->thread)
			names.thread = NULL;
		else
			names.kind = names.cause = names.operation = NULL;
		if (!same_names(&names, row)) {
			counts_add(summary, table, &names);
			return;
		}
	}
	if (at == rows->count)
		*RECORD_APPEND(summary, *rows) = (struct count_row){
			.kind = record_text(summary, row->kind),
			.cause = record_text(summary, row->cause),
			.operation = record_text(summary, row->operation),
			.thread = record_text(summary, row->thread),
		};

	struct count_row sum = rows->items[at];

	add_up(&sum.count, row->count);
	add_up(&sum.sum_ns, row->sum_ns);
	add_up(&sum.bytes, row->bytes);
	for (; at && size_of(&rows->items[at - 1]) < size_of(&sum); at--)
		rows->items[at] = rows->items[at - 1];
	rows->items[at] = sum;
}

static struct memory_pool *pool_named(const pool_list_t *pools, const char *name)
{
	for (size_t i = 0; i < pools->count; i++)
		if (!g_strcmp0(pools->items[i].name, name))
			return &pools->items[i];
	return NULL;
}

/* A summary keeps one name for each pool, however many collections it is given. */
static void add_pools(struct record *summary, const pool_list_t *more, bool replace)
{
	pool_list_t *pools = &summary->summary.pools;

	for (size_t i = 0; i < more->count; i++) {
		const struct memory_pool *from = &more->items[i];
		struct memory_pool *pool = pool_named(pools, from->name);

		if (!pool && pools->count == GCTRACE_POOL_COUNT)
			continue;
		if (!pool) {
			pool = RECORD_APPEND(summary, *pools);
			pool->name = record_text(summary, from->name);
		}
		if (replace)
			*pool = (struct memory_pool){ .name = pool->name };
		add_up(&pool->before, from->before);
		add_up(&pool->after, from->after);
		add_up(&pool->max, from->max);
	}
}

/* A cycle that leaves eden to other collections ends with whatever garbage is there. */
static bool leaves_eden(const struct collection *collection, const pool_list_t *pools)
{
	struct words eden = words_of(gctranslate_pool, known(GCTRACE_POOL_EDEN));

	return collection->concurrent && pool_named(pools, eden.text);
}

/* Moves `latest_ns` on, unless it is later already. */
static bool is_latest(uint64_t *latest_ns, uint64_t end_ns)
{
	*latest_ns = MAX(*latest_ns, end_ns);
	return *latest_ns == end_ns;
}

static void keep_figures(struct summary *summary, struct gauge_times *times,
			 const struct collection *collection, uint64_t end_ns)
{
	uint64_t left_out = DETAIL_BITS;

	if (leaves_eden(collection, &summary->pools))
		left_out |= 1ULL << FIGURE_HEAP_AFTER;
	/* Of several heaps, such as those of Node.js's workers, the gauges follow the main one. */
	if (collection->domain.value)
		left_out |= GAUGE_BITS;
	for (unsigned int i = 0; i < FIGURE_COUNT; i++) {
		if (left_out >> i & 1 || !collection->figures[i].known)
			continue;
		if (!(GAUGE_BITS >> i & 1))
			add_up(&summary->figures[i], collection->figures[i]);
		else if (is_latest(&times->figures_ns[i], end_ns))
			summary->figures[i] = collection->figures[i];
	}
}

void counts_add_collection(struct record *summary, struct gauge_times *times,
			   const struct record *event)
{
	const struct collection *collection = &event->collection;
	uint64_t end_ns = event->time_ns.value + collection->duration_ns.value;
	struct count_row row = { .kind = collection->kind,
				 .cause = collection->cause,
				 .count = known(1),
				 .sum_ns = known(collection->duration_ns.value) };

	counts_add(summary, COUNT_COLLECTIONS, &row);
	row.kind = collection->failure;
	row.cause = NULL;
	if (collection->failure)
		counts_add(summary, COUNT_FAILURES, &row);
	if (collection->trigger_is_humongous)
		counts_add(
			summary, COUNT_HUMONGOUS,
			&(struct count_row){
				.thread = collection->trigger_thread,
				.count = known(1),
				.bytes = known(collection->figures[FIGURE_TRIGGER_BYTES].value) });
	if (collection->pools.count && !leaves_eden(collection, &collection->pools) &&
	    is_latest(&times->pools_ns, end_ns))
		add_pools(summary, &collection->pools, true);
	keep_figures(&summary->summary, times, collection, end_ns);
}

void counts_add_pause(struct record *summary, const struct pause *pause)
{
	if (pause->requester)
		counts_add(summary, COUNT_REQUESTERS,
			   &(struct count_row){ .operation = pause->operation,
						.thread = pause->requester,
						.count = known(1),
						.sum_ns = known(pause->duration_ns.value) });
}

void counts_add_summary(struct record *summary, const struct summary *more)
{
	for (enum count_table table = 0; table < COUNT_TABLES; table++)
		for (size_t i = 0; i < more->counts[table].count; i++)
			counts_add(summary, table, &more->counts[table].items[i]);
	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		add_up(&summary->summary.figures[i], more->figures[i]);
	add_pools(summary, &more->pools, false);
}
