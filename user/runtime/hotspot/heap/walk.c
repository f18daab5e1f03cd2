#include "runtime/hotspot/heap/walk.h"

#include "base/clock.h"
#include "runtime/hotspot/heap/pass.h"

#include <gctrace/translate.h>

#define MAX_PASSES 12
/* These end as soon as they lose eden, so that the next begins when that is nearly empty. */
#define PASSES_THAT_NEED_YOUNG 4
#define MAX_ESTIMATES 4
/* A pass that lacks this much of what is outside eden is worth less than another try. */
#define MOST_SKIPPED_SHARE 0.1

#define NEVER_LEFT_ALONE                                                                           \
	"the collector never left the heap alone, so objects that it moved may be missed or "      \
	"counted twice"

static const enum gctrace_pool pools[SPACE_UNDIVIDED] = {
	[SPACE_HUMONGOUS] = GCTRACE_POOL_HUMONGOUS,
	[SPACE_SURVIVOR] = GCTRACE_POOL_SURVIVOR,
	[SPACE_EDEN] = GCTRACE_POOL_EDEN,
	[SPACE_OLD] = GCTRACE_POOL_OLD,
};

static void store_spaces(const struct pass *pass, struct record *record)
{
	static const enum space order[] = { SPACE_EDEN, SPACE_SURVIVOR, SPACE_OLD, SPACE_UNDIVIDED,
					    SPACE_HUMONGOUS };
	struct class_histogram *heap = &record->heap;

	heap->walked_bytes = heap->skipped_bytes = heap->unused_tlab_bytes = known(0);
	for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
		enum space space = order[i];
		struct heap_space row = {
			space == SPACE_UNDIVIDED
				? UNDIVIDED_HEAP
				: record_translate(record, gctranslate_pool, pools[space]),
			known(pass->walked_bytes[space]),
			known(pass->used_bytes[space] - pass->walked_bytes[space]),
		};

		if (!pass->used_bytes[space])
			continue;
		*RECORD_APPEND(record, heap->spaces) = row;
		add_up(&heap->walked_bytes, row.walked_bytes);
		add_up(&heap->skipped_bytes, row.skipped_bytes);
		add_up(&heap->unused_tlab_bytes, known(pass->unused_tlab_bytes[space]));
	}
}

/* Classes of one name, from different loaders, share a row. */
static void store_class(struct record *record, GHashTable *rows, const struct class *class)
{
	struct class_histogram *heap = &record->heap;
	struct class_count *row = g_hash_table_lookup(rows, class->name);

	if (!class->instances)
		return;
	if (!row) {
		row = &heap->classes.items[heap->classes.count++];
		row->name = record_text(record, class->name);
		g_hash_table_insert(rows, (gpointer)row->name, row);
	}
	add_up(&row->instances, known(class->instances));
	for (enum space space = 0; space < SPACE_COUNT; space++)
		add_up(&row->bytes, known(class->bytes[space]));
	row->eden_bytes += class->bytes[SPACE_EDEN];
}

static struct record *record_of(const struct pass *pass, const char *inexact_because)
{
	struct record *record = record_new(RECORD_HEAP);
	struct class_histogram *heap = &record->heap;
	g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
	/* As in the JVM's own histogram, for which it retires every TLAB with a filler. */
	struct class fillers = { .name = pass->layout->format.filler_class,
				 .instances = pass->unused_tlabs };
	GHashTableIter iterator;

	store_spaces(pass, record);
	heap->classes.items =
		record_keep(record, g_new0(struct class_count,
					   g_hash_table_size(pass->classes->by_address) + 1));
	g_hash_table_iter_init(&iterator, pass->classes->by_address);
	for (gpointer class; g_hash_table_iter_next(&iterator, NULL, &class);)
		store_class(record, rows, class);
	memcpy(fillers.bytes, pass->unused_tlab_bytes, sizeof(fillers.bytes));
	store_class(record, rows, &fillers);
	heap->filler_class = fillers.name;
	heap->includes_garbage = true;
	heap->collections = pass->first.collections;
	if (!inexact_because && heap->skipped_bytes.value)
		inexact_because =
			"a part of the heap changed or could not be read, and is in no count";
	heap->estimate = inexact_because != NULL;
	heap->estimate_reason = inexact_because;
	return record;
}

/* What a pass has skipped of all that is outside eden, which is mostly garbage: from 0 to 1. */
static double skipped_share(const struct pass *pass)
{
	double used = 0, walked = 0;

	for (enum space space = 0; space < SPACE_COUNT; space++) {
		used += space == SPACE_EDEN ? 0 : (double)pass->used_bytes[space];
		walked += space == SPACE_EDEN ? 0 : (double)pass->walked_bytes[space];
	}
	return used > 0 ? 1 - walked / used : 0;
}

static void keep_if_better(const struct pass *pass, const char *inexact_because,
			   struct record **best, double *least_skipped)
{
	if (skipped_share(pass) >= *least_skipped)
		return;
	*least_skipped = skipped_share(pass);
	record_free(*best);
	*best = record_of(pass, inexact_because);
}

/* The best of a few exact passes, or NULL if none is good enough. */
static struct record *walk_exactly(const struct heap_layout *layout,
				   const struct walk_options *options, bool *is_cancelled)
{
	uint64_t deadline_ns = monotonic_ns() + options->patience_ns;
	double least_skipped = MOST_SKIPPED_SHARE;
	struct record *best = NULL;

	for (int count = 0; count < MAX_PASSES && least_skipped > 0; count++) {
		g_autoptr(pass_t) pass = pass_new(layout, options);
		struct activity first = activity_after_pause(layout, options->patience_ns);
		/* One more begins after the deadline, so that a large heap too is read again. */
		bool is_late = monotonic_ns() >= deadline_ns;

		if (first.in_pause || first.is_gone)
			break;
		if (pass_begin(pass, first) &&
		    pass_count_exactly(pass, count < PASSES_THAT_NEED_YOUNG && !is_late))
			keep_if_better(pass, NULL, &best, &least_skipped);
		*is_cancelled = pass->is_cancelled;
		if (pass->is_cancelled || pass->pause_goes_on || is_late)
			break;
	}
	return best;
}

/* A collector that runs beside the program may move most of the heap during one pass. */
static struct record *estimate(const struct heap_layout *layout, const struct walk_options *options,
			       bool *is_cancelled)
{
	uint64_t deadline_ns = monotonic_ns() + options->patience_ns;
	double least_skipped = 2;
	struct record *best = NULL;

	for (int count = 0; count < MAX_ESTIMATES && least_skipped >= MOST_SKIPPED_SHARE; count++) {
		g_autoptr(pass_t) pass = pass_new(layout, options);
		bool is_late = monotonic_ns() >= deadline_ns;

		pass_begin(pass, activity_read(layout));
		pass_estimate(pass);
		keep_if_better(pass, layout->inexact_because ?: NEVER_LEFT_ALONE, &best,
			       &least_skipped);
		*is_cancelled = pass->is_cancelled;
		if (pass->is_cancelled || is_late)
			break;
	}
	return best;
}

struct record *heap_walk(const struct heap_layout *layout, const struct walk_options *options,
			 struct error *err)
{
	uint64_t begin_ns = monotonic_ns();
	bool is_cancelled = false;
	g_autoptr(record_t) record =
		layout->inexact_because ? NULL : walk_exactly(layout, options, &is_cancelled);

	if (!record && !is_cancelled)
		record = estimate(layout, options, &is_cancelled);
	if (activity_read(layout).is_gone)
		fail(err, "the process has exited");
	else if (is_cancelled)
		fail(err, "interrupted");
	else if (!record->heap.classes.count)
		fail(err, "no object in its heap could be read");
	else {
		record->pid = known((uint64_t)process_pid(layout->process));
		record->heap.duration_ns = known(monotonic_ns() - begin_ns);
		record->time_ns = known(wall_clock_ns() - record->heap.duration_ns.value);
		return g_steal_pointer(&record);
	}
	return NULL;
}
