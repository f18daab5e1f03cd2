#include "model/counts.h"

#include "model/words.h"

#include <gctrace/translate.h>

#define MAX_ROW_FRAMES 8

bool counts_have_same_names(const struct count_row *a, const struct count_row *b)
{
	return !g_strcmp0(a->kind, b->kind) && !g_strcmp0(a->cause, b->cause) &&
	       !g_strcmp0(a->operation, b->operation) && !g_strcmp0(a->thread, b->thread);
}

static uint64_t size_of(const struct count_row *row)
{
	return row->sum_ns.known ? row->sum_ns.value : row->bytes.value;
}

static bool same_stack(const struct count_row *a, const struct count_row *b)
{
	size_t count = MIN(b->stack.count, MAX_ROW_FRAMES);

	for (size_t i = 0; a->stack.count == count && i < count; i++)
		if (g_strcmp0(a->stack.items[i], b->stack.items[i]) != 0)
			return false;
	return a->stack.count == count;
}

/* A row keeps only its latest stack, however many it is given. */
static void replace_stack(struct record *summary, struct count_row *row, const struct count_row *by)
{
	if (!by->stack.count || same_stack(row, by))
		return;
	for (size_t i = 0; i < row->stack.count; i++)
		g_ptr_array_remove_fast(summary->owned, (char *)row->stack.items[i]);
	g_ptr_array_remove_fast(summary->owned, row->stack.items);
	row->stack.count = MIN(by->stack.count, MAX_ROW_FRAMES);
	row->stack.items = record_keep(summary, g_new(const char *, row->stack.count));
	for (size_t i = 0; i < row->stack.count; i++)
		row->stack.items[i] = record_text(summary, by->stack.items[i]);
}

void counts_add(struct record *summary, enum count_table table, const struct count_row *row)
{
	__auto_type rows = &summary->summary.counts[table];
	struct count_row names = *row;
	size_t at = 0;

	while (at < rows->count && !counts_have_same_names(&rows->items[at], row))
		at++;
	/* As in the kernel, later threads share a row. A log may hold any number of other names. */
	if (at == rows->count && at >= (row->thread ? MAX_COUNTS : 2 * MAX_COUNTS)) {
		if (row->thread)
			names.thread = NULL;
		else
			names.kind = names.cause = names.operation = NULL;
		if (!counts_have_same_names(&names, row)) {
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
	replace_stack(summary, &sum, row);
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

/* An older log has no `live_bytes`, but the heap after a full collection is the same. */
static struct maybe live_bytes_of(const struct collection *collection)
{
	const struct maybe *figures = collection->figures;

	if (figures[FIGURE_LIVE_BYTES].known || figures[FIGURE_HEAP_MAX_BYTES].known ||
	    g_strcmp0(collection->kind, "full") != 0)
		return figures[FIGURE_LIVE_BYTES];
	return figures[FIGURE_HEAP_AFTER];
}

static void keep_figures(struct summary *summary, struct counting *counting,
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
		else if (is_latest(&counting->figures_ns[i], end_ns))
			summary->figures[i] = collection->figures[i];
	}
	summary->heap_after_time_ns = unless_zero(counting->figures_ns[FIGURE_HEAP_AFTER]);
	if (!collection->domain.value && live_bytes_of(collection).known)
		live_history_add(&counting->live_history, end_ns, live_bytes_of(collection).value);
}

void counts_add_collection(struct record *summary, struct counting *counting,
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
	row = (struct count_row){ .count = known(1),
				  .stack = { collection->trigger_stack.items,
					     collection->trigger_stack.count } };
	if (collection->trigger_is_humongous) {
		row.thread = collection->trigger_thread;
		row.bytes = collection->figures[FIGURE_TRIGGER_BYTES];
		counts_add(summary, COUNT_HUMONGOUS, &row);
	} else if (collection->requester) {
		row.cause = collection->cause;
		row.thread = collection->requester;
		row.sum_ns = known(collection->duration_ns.value);
		counts_add(summary, COUNT_GC_REQUESTERS, &row);
	}
	if (collection->pools.count && !leaves_eden(collection, &collection->pools) &&
	    is_latest(&counting->pools_ns, end_ns))
		add_pools(summary, &collection->pools, true);
	keep_figures(&summary->summary, counting, collection, end_ns);
}

void counts_add_pause(struct record *summary, const struct pause *pause)
{
	if (pause->requester)
		counts_add(summary, COUNT_REQUESTERS,
			   &(struct count_row){ .operation = pause->operation,
						.thread = pause->requester,
						.count = known(1),
						.sum_ns = known(pause->duration_ns.value),
						.stack = { pause->requester_stack.items,
							   pause->requester_stack.count } });
}

void counts_add_stall(struct record *summary, const struct stall *stall)
{
	if (stall->thread && stall->duration_ns.known)
		counts_add(summary, COUNT_STALLED,
			   &(struct count_row){ .kind = stall->kind,
						.thread = stall->thread,
						.count = known(MAX(stall->count.value, 1)),
						.sum_ns = stall->duration_ns });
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
