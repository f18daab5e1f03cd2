#include "model/difference.h"

#include "model/allocations.h"
#include "model/counts.h"
#include "model/histogram.h"
#include "model/why.h"

static uint64_t less(uint64_t later, uint64_t earlier)
{
	return later - MIN(later, earlier);
}

static struct maybe growth(struct maybe later, struct maybe earlier)
{
	return (struct maybe){ later.known, less(later.value, earlier.value) };
}

static void subtract_histogram(struct tally *tally, const struct histogram *earlier)
{
	struct tally gone = { 0 };
	uint64_t top_ns = 0;

	tally_merge(&gone, earlier);
	for (uint32_t i = 0; i < BUCKET_COUNT; i++) {
		tally->counts[i] = less(tally->counts[i], gone.counts[i]);
		if (tally->counts[i])
			top_ns = bucket_upper_ns(i);
	}
	tally->sum_ns = less(tally->sum_ns, gone.sum_ns);
	if (tally->max_ns <= gone.max_ns)
		tally->max_ns = MIN(tally->max_ns, MIN(top_ns, tally->sum_ns));
}

static void subtract_histograms(struct record *record, const struct summary *later,
				const struct summary *earlier)
{
	g_autoptr(tallies_t) tallies = tallies_new();

	for (size_t i = 0; i < later->histograms.count; i++)
		tally_merge(tallies_get(tallies, &later->histograms.items[i]),
			    &later->histograms.items[i]);
	for (size_t i = 0; i < earlier->histograms.count; i++)
		subtract_histogram(tallies_get(tallies, &earlier->histograms.items[i]),
				   &earlier->histograms.items[i]);
	tallies_store(tallies, record);
}

static void subtract_counts(struct record *record, enum count_table table,
			    const struct summary *later, const struct summary *earlier)
{
	for (size_t i = 0; i < later->counts[table].count; i++) {
		struct count_row row = later->counts[table].items[i];

		for (size_t j = 0; j < earlier->counts[table].count; j++) {
			const struct count_row *old = &earlier->counts[table].items[j];

			if (!counts_have_same_names(&row, old))
				continue;
			row.count = growth(row.count, old->count);
			row.sum_ns = growth(row.sum_ns, old->sum_ns);
			row.bytes = growth(row.bytes, old->bytes);
		}
		if (row.count.value)
			counts_add(record, table, &row);
	}
}

static void subtract_heap(struct record *record, const struct summary *later,
			  const struct record *earlier)
{
	struct summary *summary = &record->summary;

	for (unsigned int i = 0; i < FIGURE_COUNT; i++)
		if (!(GAUGE_BITS >> i & 1))
			summary->figures[i] =
				growth(later->figures[i], earlier->summary.figures[i]);
	summary->figures[FIGURE_HEAP_MAX_BYTES] = later->figures[FIGURE_HEAP_MAX_BYTES];
	if (later->heap_after_time_ns.value > earlier->time_ns.value) {
		summary->heap_after_time_ns = later->heap_after_time_ns;
		summary->figures[FIGURE_HEAP_AFTER] = later->figures[FIGURE_HEAP_AFTER];
		summary->pools = later->pools;
	}
	for (size_t i = 0; i < later->live_set.count; i++)
		if (later->live_set.items[i].time_ns.value > earlier->time_ns.value)
			*RECORD_APPEND(record, summary->live_set) = later->live_set.items[i];
	if (summary->live_set.count)
		summary->figures[FIGURE_LIVE_BYTES] = later->figures[FIGURE_LIVE_BYTES];
}

/* `earlier` may be NULL. */
static bool is_new(const struct long_wait *later, const struct long_wait *earlier)
{
	return later->duration_ns.value > (earlier ? earlier->duration_ns.value : 0);
}

static void subtract_holders(struct record *record, const struct why *later,
			     const struct why *earlier)
{
	for (size_t i = 0; i < later->cpu_holders.count; i++) {
		struct cpu_holder holder = later->cpu_holders.items[i];

		for (size_t j = 0; j < earlier->cpu_holders.count; j++) {
			const struct cpu_holder *old = &earlier->cpu_holders.items[j];

			if (old->is_own == holder.is_own && !g_strcmp0(old->name, holder.name))
				holder.held_ns = growth(holder.held_ns, old->held_ns);
		}
		if (holder.held_ns.value)
			why_add_holder(record, &record->summary.why, &holder);
	}
	why_rank_holders(&record->summary.why);
}

static void subtract_why(struct record *record, const struct summary *later,
			 const struct summary *earlier)
{
	struct summary *summary = &record->summary;
	struct why *why = &summary->why;
	struct tally pauses = { 0 };

	if (!tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE))
		return;
	for (enum gctrace_delay cause = 0; cause < GCTRACE_DELAY_COUNT; cause++) {
		const struct long_wait *wait = why_wait(&later->why, cause);
		uint64_t ns = less(later->why.ns[cause].value, earlier->why.ns[cause].value);

		why->ns[cause] = unless_zero(ns);
		summary->why_max_ns[cause] =
			unless_zero(MIN(later->why_max_ns[cause].value, MIN(ns, pauses.max_ns)));
		if (wait && is_new(wait, why_wait(&earlier->why, cause)))
			*RECORD_APPEND(record, why->waits) = *wait;
	}
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++) {
		uint64_t ns =
			less(later->why.kernel_ns[work].value, earlier->why.kernel_ns[work].value);

		why->kernel_ns[work] = unless_zero(ns);
		summary->kernel_max_ns[work] =
			unless_zero(MIN(later->kernel_max_ns[work].value, MIN(ns, pauses.max_ns)));
	}
	why->minor_faults = growth(later->why.minor_faults, earlier->why.minor_faults);
	why->major_faults = growth(later->why.major_faults, earlier->why.major_faults);
	if (is_new(&later->why.wait_after_end, &earlier->why.wait_after_end))
		why->wait_after_end = later->why.wait_after_end;
	subtract_holders(record, &later->why, &earlier->why);
	why_set_verdict(record, why);
}

static void subtract_delays(struct record *record, const struct summary *later,
			    const struct summary *earlier)
{
	for (size_t i = 0; i < later->delays.count; i++) {
		struct delay delay = later->delays.items[i];

		for (size_t j = 0; j < earlier->delays.count; j++) {
			const struct delay *old = &earlier->delays.items[j];

			if (g_strcmp0(old->kind, delay.kind) != 0)
				continue;
			delay.total_ns = growth(delay.total_ns, old->total_ns);
			if (!is_new(&delay.longest, &old->longest))
				delay.longest = (struct long_wait){ 0 };
		}
		if (delay.total_ns.value)
			*RECORD_APPEND(record, record->summary.delays) = delay;
	}
}

struct record *summaries_subtract(const struct record *later, const struct record *earlier)
{
	const struct summary *a = &later->summary, *b = &earlier->summary;
	struct record *record = record_new(RECORD_SUMMARY);
	struct summary *summary = &record->summary;

	record->target = later->target;
	record->pid = later->pid;
	record->time_ns = later->time_ns;
	summary->final = a->final;
	summary->current_pause_ns = a->current_pause_ns;
	summary->current_pause = a->current_pause;
	summary->oom_killed = a->oom_killed;
	summary->dropped_probes = a->dropped_probes;
	summary->stalled_is_lower_bound = a->stalled_is_lower_bound;
	summary->unavailable = a->unavailable;
	subtract_histograms(record, a, b);
	/* These include what is still open, and so in no histogram. */
	summary->stopped_ns = growth(a->stopped_ns, b->stopped_ns);
	summary->stalled_ns = growth(a->stalled_ns, b->stalled_ns);
	summary->any_stalled_ns = growth(a->any_stalled_ns, b->any_stalled_ns);
	summary->traced_ns = growth(a->traced_ns, b->traced_ns);
	summary->cpu_ns = growth(a->cpu_ns, b->cpu_ns);
	summary->lost = growth(a->lost, b->lost);
	for (unsigned int i = 0; i < LOSS_COUNT; i++)
		summary->lost_by[i] = unless_zero(less(a->lost_by[i].value, b->lost_by[i].value));
	for (enum count_table table = 0; table < COUNT_TABLES; table++)
		subtract_counts(record, table, a, b);
	subtract_heap(record, a, earlier);
	subtract_why(record, a, b);
	subtract_delays(record, a, b);
	allocations_subtract(record, &a->allocations, &b->allocations);
	return record;
}
