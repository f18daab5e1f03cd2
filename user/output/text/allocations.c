#include "output/text/allocations.h"

#include "model/allocations.h"

#include <inttypes.h>

#define MAX_ROWS 10
#define MAX_STACKS 5
/* Stacks that agree in this many innermost frames share a row. */
#define RANKED_FRAMES 8

struct table {
	const char *head;
	size_t max_rows;
	bool with_stacks;
};

static void put_rows(const struct writer *writer, const struct table *table,
		     const allocation_list_t *rows)
{
	uint64_t total_bytes = MAX(allocations_total(rows).bytes.value, 1);

	if (rows->count)
		put_head(writer, table->head, "   BYTES    SHARE  SAMPLES");
	for (size_t i = 0; i < MIN(rows->count, table->max_rows); i++) {
		const struct allocation *row = &rows->items[i];

		put_labelled(writer, row->class ?: row->thread, "%8s %7.1f%% %8" PRIu64,
			     SIZE(row->bytes),
			     100.0 * (double)row->bytes.value / (double)total_bytes,
			     row->samples.value);
		end_line(writer);
		for (size_t j = 0; table->with_stacks && j < row->stack.count; j++) {
			const char *frame = row->stack.items[j];

			put(writer, "    %s%s", *frame == '[' ? "" : "at ", frame);
			end_line(writer);
		}
	}
	if (rows->count > table->max_rows) {
		put(writer, "(and %zu more, which --json lists)", rows->count - table->max_rows);
		end_line(writer);
	}
}

static void put_basis(const struct writer *writer, const struct allocations *all)
{
	struct allocation total = allocations_total(&all->sites);

	end_line(writer);
	if (total.samples.value)
		put(writer, "allocations: about %s, estimated from %" PRIu64 " sample%s",
		    SIZE(total.bytes), total.samples.value, total.samples.value == 1 ? "" : "s");
	else
		put(writer, "allocations: no samples, as no thread was seen to fill a TLAB");
	end_line(writer);
	set_colour(writer, COLOUR_YELLOW);
	if (all->unsampled_bytes.value) {
		put(writer, "note: a further %s was allocated that is in no sample",
		    SIZE(all->unsampled_bytes));
		end_line(writer);
	}
	for (size_t i = 0; i < all->caveats.count; i++) {
		put(writer, "note: %s", all->caveats.items[i]);
		end_line(writer);
	}
	set_colour(writer, COLOUR_PLAIN);
}

/* Without one, the table of stacks is that of the classes again. */
static bool has_a_stack(const allocation_list_t *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		if (rows->items[i].stack.count)
			return true;
	return false;
}

void put_allocations(const struct writer *writer, const struct allocations *all)
{
	if (!all->unsampled_bytes.known && !all->sites.count)
		return;

	g_autoptr(record_t) keeper = record_new(RECORD_SUMMARY);
	allocation_list_t classes = allocations_by_frames(&all->sites, 0, keeper);
	allocation_list_t stacks = allocations_by_frames(&all->sites, RANKED_FRAMES, keeper);

	put_basis(writer, all);
	put_rows(writer, &(struct table){ "ALLOCATED CLASS", MAX_ROWS, false }, &classes);
	put_rows(writer, &(struct table){ "ALLOCATING THREAD", MAX_ROWS, false }, &all->threads);
	if (has_a_stack(&stacks))
		put_rows(writer, &(struct table){ "ALLOCATING STACK", MAX_STACKS, true }, &stacks);
}
