#include "top/window.h"

#include "model/histogram.h"

static const enum figure summed_figures[] = { FIGURE_ALLOCATED_BYTES, FIGURE_ALLOCATION_NS };

static void store_pauses(struct record *record, const struct tally *pauses)
{
	struct histogram *histogram = RECORD_APPEND(record, record->summary.histograms);

	histogram->name = histogram_name(HISTOGRAM_PAUSE);
	tally_store(pauses, record, histogram);
}

static struct record *sums_of(const struct summary *summary)
{
	struct record *sums = record_new(RECORD_SUMMARY);
	struct tally pauses = { 0 };

	sums->summary.traced_ns = summary->traced_ns;
	sums->summary.stopped_ns = summary->stopped_ns;
	sums->summary.stalled_ns = summary->stalled_ns;
	for (size_t i = 0; i < G_N_ELEMENTS(summed_figures); i++)
		sums->summary.figures[summed_figures[i]] = summary->figures[summed_figures[i]];
	tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE);
	store_pauses(sums, &pauses);
	return sums;
}

static void subtract(uint64_t *from, uint64_t amount)
{
	*from -= MIN(*from, amount);
}

/* The longest pause is known exactly if it set a record, and otherwise by its bucket. */
static void subtract_pauses(struct tally *pauses, const struct summary *earlier)
{
	struct tally before = { 0 };
	uint64_t longest_ns = 0;

	tally_merge_all(&before, earlier, HISTOGRAM_PAUSE);
	for (uint32_t i = 0; i < BUCKET_COUNT; i++) {
		subtract(&pauses->counts[i], before.counts[i]);
		if (pauses->counts[i])
			longest_ns = ((i ? bucket_upper_ns(i - 1) : 0) + bucket_upper_ns(i)) / 2;
	}
	if (pauses->max_ns == before.max_ns)
		pauses->max_ns = MIN(pauses->max_ns, longest_ns);
}

static struct headline headline_since(const struct record *attach, const struct summary *now,
				      const struct summary *earlier)
{
	g_autoptr(record_t) record = record_new(RECORD_SUMMARY);
	struct summary *since = &record->summary;
	struct tally pauses = { 0 };

	*since = *now;
	subtract(&since->traced_ns.value, earlier->traced_ns.value);
	subtract(&since->stopped_ns.value, earlier->stopped_ns.value);
	subtract(&since->stalled_ns.value, earlier->stalled_ns.value);
	/* The earlier sums lack a pause that had only just begun. */
	if (now->stopped_ns.value <= now->traced_ns.value)
		since->stopped_ns.value = MIN(since->stopped_ns.value, since->traced_ns.value);
	for (size_t i = 0; i < G_N_ELEMENTS(summed_figures); i++)
		subtract(&since->figures[summed_figures[i]].value,
			 earlier->figures[summed_figures[i]].value);
	tally_merge_all(&pauses, now, HISTOGRAM_PAUSE);
	subtract_pauses(&pauses, earlier);
	since->histograms.items = NULL;
	since->histograms.count = 0;
	store_pauses(record, &pauses);
	return headline_of(attach, record);
}

static bool is_older_than(const struct record *sums, const struct summary *now, uint64_t age_ns)
{
	return sums && sums->summary.traced_ns.value + age_ns <= now->traced_ns.value;
}

struct headline window_advance(struct window *window, const struct record *attach,
			       const struct record *summary)
{
	const struct summary *now = &summary->summary;
	GQueue *earlier = &window->earlier;

	if (!earlier->length)
		g_queue_push_tail(earlier, record_new(RECORD_SUMMARY));
	if (is_older_than(g_queue_peek_tail(earlier), now, WINDOW_STEP_NS))
		g_queue_push_tail(earlier, sums_of(now));
	while (is_older_than(g_queue_peek_nth(earlier, 1), now, WINDOW_NS))
		record_free(g_queue_pop_head(earlier));
	return headline_since(attach, now, &((struct record *)g_queue_peek_head(earlier))->summary);
}

void window_clear(struct window *window)
{
	g_queue_clear_full(&window->earlier, (GDestroyNotify)record_free);
}
