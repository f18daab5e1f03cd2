#include "model/merge.h"

#include "model/allocations.h"
#include "model/counts.h"
#include "model/finding.h"
#include "model/histogram.h"
#include "model/why.h"

#include <inttypes.h>

/* Later histograms are counted as unnamed. */
#define MAX_HISTOGRAMS 512
#define MAX_ROWS_IN_A_RANKING 10

uint64_t summary_cost_ns(const struct summary *summary)
{
	return summary->stopped_ns.value + summary->stalled_ns.value;
}

static void add_numbers(struct summary *sum, const struct summary *more)
{
	add_up(&sum->traced_ns, more->traced_ns);
	add_up(&sum->stopped_ns, more->stopped_ns);
	add_up(&sum->stalled_ns, more->stalled_ns);
	sum->stalled_is_lower_bound |= more->stalled_is_lower_bound;
	sum->dropped_probes |= more->dropped_probes;
	if (more->current_pause_ns.value > sum->current_pause_ns.value)
		sum->current_pause_ns = more->current_pause_ns;
	add_up(&sum->lost, more->lost);
	for (unsigned int i = 0; i < LOSS_COUNT; i++)
		add_up(&sum->lost_by[i], more->lost_by[i]);
	why_add_sums(&sum->why, &more->why);
}

static void add_histograms(struct tallies *tallies, const struct summary *more)
{
	for (size_t i = 0; i < more->histograms.count; i++) {
		const struct histogram *histogram = &more->histograms.items[i];
		const struct histogram unnamed = { .name = histogram->name };
		bool has_room = tallies_count(tallies) < MAX_HISTOGRAMS;

		tally_merge(tallies_get(tallies, has_room ? histogram : &unnamed), histogram);
	}
}

/* Either may be NULL. */
static const struct long_wait *longer(const struct long_wait *a, const struct long_wait *b)
{
	return !a || (b && b->duration_ns.value > a->duration_ns.value) ? b : a;
}

static void keep_longest_waits(struct record *sum, const struct why *a, const struct why *b)
{
	struct why *why = &sum->summary.why;

	for (enum gctrace_delay cause = 0; cause < GCTRACE_DELAY_COUNT; cause++) {
		const struct long_wait *wait = longer(why_wait(a, cause), why_wait(b, cause));

		if (wait)
			*RECORD_APPEND(sum, why->waits) = why_copy_wait(sum, wait);
	}
	why->wait_after_end = why_copy_wait(sum, longer(&a->wait_after_end, &b->wait_after_end));
	why_add_holders(sum, why, a);
	why_add_holders(sum, why, b);
	why_rank_holders(why);
	why_set_verdict(sum, why);
}

/* What could not be seen in one cannot be seen in the whole. */
static void add_unseen(struct record *sum, const struct summary *more)
{
	for (size_t i = 0; i < more->unavailable.count; i++) {
		const struct unavailable *unseen = &more->unavailable.items[i];
		size_t at = 0, count = sum->summary.unavailable.count;

		while (at < count &&
		       g_strcmp0(sum->summary.unavailable.items[at].feature, unseen->feature) != 0)
			at++;
		if (at == count)
			*RECORD_APPEND(sum, sum->summary.unavailable) =
				(struct unavailable){ record_text(sum, unseen->feature),
						      record_text(sum, unseen->reason) };
	}
}

static void add_rows(GArray *rows, const struct summary *more)
{
	for (size_t i = 0; i < more->rankings.count; i++) {
		const struct ranking *row = &more->rankings.items[i];
		struct ranking *sums = (struct ranking *)rows->data;
		guint at = 0;

		while (at < rows->len && (g_strcmp0(sums[at].name, row->name) != 0 ||
					  g_strcmp0(sums[at].label, row->label) != 0))
			at++;
		if (at < rows->len)
			add_up(&sums[at].count, row->count);
		else
			g_array_append_val(rows, *row);
	}
}

static int row_order(const void *first, const void *second)
{
	const struct ranking *a = first, *b = second;

	return g_strcmp0(a->name, b->name)
		       ?: (a->count.value < b->count.value) - (a->count.value > b->count.value);
}

static void merge_rankings(struct record *sum, const struct summary *a, const struct summary *b)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct ranking));

	add_rows(all, a);
	add_rows(all, b);
	g_array_sort(all, row_order);

	const struct ranking *rows = (const struct ranking *)all->data;

	for (guint i = 0; i < all->len; i++)
		if (i < MAX_ROWS_IN_A_RANKING ||
		    g_strcmp0(rows[i].name, rows[i - MAX_ROWS_IN_A_RANKING].name) != 0)
			*RECORD_APPEND(sum, sum->summary.rankings) =
				(struct ranking){ record_text(sum, rows[i].name),
						  record_text(sum, rows[i].label), rows[i].count };
}

/* A finding is about one process. A summary that is already a sum has no pid. */
static void add_findings(struct record *sum, const struct record *more)
{
	for (size_t i = 0; i < more->summary.findings.count; i++) {
		struct finding finding = more->summary.findings.items[i];
		g_autofree char *evidence =
			g_strdup_printf("pid %" PRIu64 ": %s", more->pid.value, finding.evidence);

		if (more->pid.known)
			finding.evidence = evidence;
		findings_add(sum, &finding);
	}
	for (size_t i = 0; i < more->summary.unchecked.count; i++)
		unchecked_add(sum, more->summary.unchecked.items[i].id,
			      more->summary.unchecked.items[i].reason);
}

struct record *summaries_merge(const struct record *first, const struct record *second)
{
	const struct summary *a = &first->summary, *b = &second->summary;
	struct record *sum = record_new(RECORD_SUMMARY);
	g_autoptr(tallies_t) tallies = tallies_new();

	add_histograms(tallies, a);
	add_histograms(tallies, b);
	tallies_store(tallies, sum);
	/* Each summary has its own totals, which include what is in no histogram yet. */
	sum->summary.stopped_ns = sum->summary.stalled_ns = (struct maybe){ 0 };
	add_numbers(&sum->summary, a);
	add_numbers(&sum->summary, b);
	counts_add_summary(sum, a);
	counts_add_summary(sum, b);
	add_unseen(sum, a);
	add_unseen(sum, b);
	keep_longest_waits(sum, &a->why, &b->why);
	merge_rankings(sum, a, b);
	allocations_merge(sum, &a->allocations, &b->allocations);
	add_findings(sum, first);
	add_findings(sum, second);
	sum->summary.final = b->final;
	return sum;
}
