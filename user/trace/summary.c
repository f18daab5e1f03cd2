#include "trace/summary.h"

#include "base/printable.h"
#include "model/counts.h"
#include "model/histogram.h"
#include "model/live_set.h"
#include "model/phase_path.h"
#include "model/unseen.h"
#include "model/why.h"
#include "trace/decode.h"
#include "trace/decode_why.h"

#include <gctrace/translate.h>
#include <string.h>

#define MAX_PATH_DEPTH 8

/* `array` may be NULL. NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define FOR_EACH_ITEM(type, item, array)                                                           \
	for (const type *item = (array) && (array)->len ? &g_array_index(array, type, 0) : NULL;   \
	     item && item < &g_array_index(array, type, (array)->len); item++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct summing {
	struct map_reader maps; /* first, so that it leads back here */
	struct target *target;
	struct record *record;
	struct tallies *tallies;
	GHashTable *phases; /* a struct histogram_key for each phase_path() */
};

static void each_entry(const struct map_reader *reader, const char *map, entry_fn visit,
		       void *context)
{
	const struct target *target = ((const struct summing *)reader)->target;

	kernel_each_entry(target->kernel, map, target->slot->id, visit, context);
}

static void note_phase(const void *entry_key, const void *value G_GNUC_UNUSED, void *phases)
{
	const struct histogram_key *key = entry_key;

	if (key->kind == HISTOGRAM_PHASE)
		g_hash_table_insert(phases, GUINT_TO_POINTER(phase_path(key->parent, key->label)),
				    g_memdup2(key, sizeof(*key)));
}

/* NULL for no path. A phase that never ended has no histogram, and so no name here. */
static char *path_text(const struct summing *summing, uint32_t path)
{
	const char *names[MAX_PATH_DEPTH];
	size_t depth = 0;
	char *text = NULL;

	while (path && depth < MAX_PATH_DEPTH) {
		const struct histogram_key *key =
			g_hash_table_lookup(summing->phases, GUINT_TO_POINTER(path));

		names[depth++] = key ? target_name(summing->target, key->label) : NULL;
		path = key ? key->parent : 0;
	}
	while (depth) {
		g_autofree char *above = text;

		text = phase_path_text(above, names[--depth]);
	}
	return text;
}

/* Names that differ in the kernel may read the same, and then share a histogram. */
static void add_chunk(const void *entry_key, const void *value, void *context)
{
	const struct histogram_key *key = entry_key;
	const struct histogram_chunk *chunk = value;
	const struct summing *summing = context;
	g_autofree char *parent = path_text(summing, key->parent);
	struct histogram like = {
		.name = histogram_name(key->kind),
		.label = target_name(summing->target, key->label),
		.level = { key->kind == HISTOGRAM_PHASE, key->level },
		.parent = parent,
		.concurrent = key->concurrent,
	};
	struct tally *tally = tallies_get(summing->tallies, &like);

	tally->sum_ns += chunk->sum_ns;
	for (uint32_t i = 0; i < MAXIMUM_WORDS; i++)
		tally->max_ns = MAX(tally->max_ns, chunk->max_ns[i]);
	for (uint32_t i = 0; i < CHUNK_BUCKETS; i++)
		tally->counts[key->chunk * CHUNK_BUCKETS + i] += chunk->buckets[i];
}

static void add_one(const struct summing *summing, enum histogram_kind kind, uint64_t label,
		    uint64_t ns)
{
	struct histogram like = { .name = histogram_name(kind),
				  .label = target_name(summing->target, label) };

	if (ns != UNKNOWN_NS)
		tallies_add(summing->tallies, &like, ns);
}

static void read_histograms(struct summing *summing, const struct unfinished *unfinished,
			    struct record *record)
{
	g_autoptr(tallies_t) tallies = tallies_new();
	g_autoptr(GHashTable) phases = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	summing->tallies = tallies;
	summing->phases = phases;
	each_entry(&summing->maps, "histograms", note_phase, phases);
	each_entry(&summing->maps, "histograms", add_chunk, summing);
	FOR_EACH_ITEM (struct explained_pause_event, event, unfinished->pauses) {
		add_one(summing, HISTOGRAM_PAUSE, event->pause.operation,
			event->pause.header.duration_ns);
		add_one(summing, HISTOGRAM_TTSP, 0, event->pause.ttsp_ns);
	}
	FOR_EACH_ITEM (struct stall_event, stall, unfinished->stalls)
		add_one(summing, HISTOGRAM_STALL, stall->kind, stall->header.duration_ns);
	tallies_store(tallies, record);
}

static void name_row(const struct summing *summing, const struct count_key *key,
		     struct count_row *row)
{
	const char *label = target_name(summing->target, key->label);

	if (key->table == COUNT_COLLECTIONS)
		row->kind = target_name(summing->target, NAME(NAME_KIND, key->kind));
	else if (key->table == COUNT_FAILURES)
		row->kind = record_translate(summing->record, gctranslate_failure, key->kind);
	else if (key->table == COUNT_STALLED)
		row->kind = label;
	else if (key->table == COUNT_REQUESTERS)
		row->operation = label;
	if (key->table == COUNT_COLLECTIONS || key->table == COUNT_GC_REQUESTERS)
		row->cause = label;
}

static void add_count(const void *entry_key, const void *value, void *context)
{
	const struct count_key *key = entry_key;
	const struct count *count = value;
	const struct summing *summing = context;
	struct instance *instance = summing->target->instance;
	g_autofree char *thread = *key->thread ? valid_text(key->thread, THREAD_NAME_SIZE) : NULL;
	struct count_row row = { .thread = thread, .count = known(count->count) };
	const GPtrArray *stack = thread && instance->runtime->stack_of
					 ? instance->runtime->stack_of(instance, key)
					 : NULL;

	if (!count->count) /* read between its creation and its first count */
		return;
	name_row(summing, key, &row);
	if (key->table == COUNT_HUMONGOUS)
		row.bytes = unless_zero(count->sum);
	else
		row.sum_ns = known(count->sum);
	if (stack) {
		row.stack.items = (const char **)stack->pdata;
		row.stack.count = stack->len;
	}
	counts_add(summing->record, key->table, &row);
}

/* As the kernel adds a pause that has ended. */
static void add_explanation(struct explanation *all, struct longest_parts *longest,
			    const struct explanation *why)
{
	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++) {
		all->spent.ns[cause] += why->spent.ns[cause];
		longest->ns[cause] = MAX(longest->ns[cause], why->spent.ns[cause]);
	}
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++) {
		all->kernel_ns[work] += why->kernel_ns[work];
		longest->kernel_ns[work] = MAX(longest->kernel_ns[work], why->kernel_ns[work]);
	}
	all->spent.minor_faults += why->spent.minor_faults;
	all->spent.major_faults += why->spent.major_faults;
	for (unsigned int i = 0; i < WAIT_COUNT; i++)
		if (why->waits[i].duration_ns > all->waits[i].duration_ns)
			all->waits[i] = why->waits[i];
}

static void read_why(const struct target *target, const struct unfinished *unfinished,
		     struct record *record)
{
	struct explanation all = target->slot->why;
	struct longest_parts longest = target->slot->longest;
	const struct target_slot *owner = kernel_slot_of(target->kernel, target->slot->why_owner);

	FOR_EACH_ITEM (struct explained_pause_event, event, unfinished->pauses) {
		add_explanation(&all, &longest, &event->why);
		decode_holders(record, &record->summary.why, &event->why);
	}
	decode_why(record, &record->summary.why, &all, true);
	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		record->summary.why_max_ns[cause] = unless_zero(longest.ns[cause]);
	for (unsigned int work = 0; work < GCTRACE_KERNEL_WORK_COUNT; work++)
		record->summary.kernel_max_ns[work] = unless_zero(longest.kernel_ns[work]);
	if (owner)
		decode_delays(record, owner->delays);
}

/* No stalls are 0 only if all kinds would have been seen. */
static void note_unseen(const struct target *target, struct record *record)
{
	const struct plan *plan = target->instance->plan;
	struct summary *summary = &record->summary;

	FOR_EACH_ITEM (struct unavailable, missing, plan->unavailable)
		unseen_add(record, missing->feature, missing->reason);
	for (guint i = 0; i < plan->sets->len && !target->optional_links->len; i++) {
		const struct probe_set *set = plan->sets->pdata[i];

		if (set->need == PROBES_OPTIONAL)
			unseen_add(record, set->feature,
				   "its probes fired too often, and were detached");
	}
	if (plan->pauses_only)
		unseen_add(record, STALL_FEATURES, "--pauses-only leaves them out");
	summary->stalled_ns.known |= !unseen_has_stalls(summary);
	summary->stalled_is_lower_bound = target->slot->has_lower_bounds;
}

static void read_samples(const struct target *target, struct record *record)
{
	if (!plan_has_feature(target->instance->plan, ALLOC_FEATURE))
		return;
	if (!target->optional_links->len)
		allocations_add_caveat(record, "the probes fired too often and were detached, so "
					       "there are no samples since");
	sampling_summarise(target->sampling, &target->slot->sampler, record);
}

static void look_up_label(const void *key, const void *value G_GNUC_UNUSED, void *target)
{
	target_name(target, ((const struct histogram_key *)key)->label);
}

static void look_up_count(const void *key, const void *value G_GNUC_UNUSED, void *target)
{
	target_name(target, ((const struct count_key *)key)->label);
}

void summary_look_up_labels(struct target *target, const struct unfinished *unfinished)
{
	kernel_each_entry(target->kernel, "histograms", target->slot->id, look_up_label, target);
	kernel_each_entry(target->kernel, "counts", target->slot->id, look_up_count, target);
	FOR_EACH_ITEM (struct explained_pause_event, event, unfinished->pauses)
		target_name(target, event->pause.operation);
	FOR_EACH_ITEM (struct stall_event, stall, unfinished->stalls)
		target_name(target, stall->kind);
}

/* A pause that began before the attach is known from its begin, and so is the time traced. */
static uint64_t traced_since_ns(const struct target *target)
{
	return target->slot->partial_begin_ns ?: target->slot->live_since_ns;
}

void summary_note_open_pause(struct record *record, const struct target *target,
			     const struct pause_event *pause)
{
	struct summary *summary = &record->summary;

	summary->current_pause_ns =
		known(MAX(summary->current_pause_ns.value, pause->header.duration_ns));
	if (pause->header.start_ns < traced_since_ns(target))
		summary->traced_ns.value += traced_since_ns(target) - pause->header.start_ns;
}

struct record *summary_read(struct target *target, const struct unfinished *unfinished)
{
	const struct runtime *runtime = target->instance->runtime;
	const struct target_slot *slot = target->slot;
	struct record *record = record_new(RECORD_SUMMARY);
	struct summary *summary = &record->summary;
	struct summing summing = { .maps = { each_entry }, .target = target, .record = record };

	read_histograms(&summing, unfinished, record);

	uint64_t now_ns = target->stopped_at_ns ? target->stopped_at_ns : kernel_clock_ns();

	target_stamp(target, record, now_ns);
	summary->final = target->stopped_at_ns != 0;
	summary->traced_ns = known(now_ns - traced_since_ns(target));
	FOR_EACH_ITEM (struct explained_pause_event, event, unfinished->pauses)
		summary_note_open_pause(record, target, &event->pause);
	summary->lost = known(0);
	for (unsigned int i = 0; i < LOSS_COUNT; i++) {
		summary->lost_by[i] = unless_zero(slot->lost[i]);
		summary->lost.value += summary->lost_by[i].value;
	}
	decode_figures(summary->figures, &slot->figures);
	decode_pools(record, &summary->pools, &slot->pools);
	if (slot->heap_after_ns)
		summary->heap_after_time_ns = known(wall_time_of(slot->heap_after_ns));
	live_set_store(record, &slot->live_history, wall_time_of(0));
	summary->any_stalled_ns = unless_zero(slot->stalled.total_ns);
	each_entry(&summing.maps, "counts", add_count, &summing);
	read_why(target, unfinished, record);
	note_unseen(target, record);
	read_samples(target, record);
	if (runtime->summarise)
		runtime->summarise(target->instance, &summing.maps, record);
	instance_amend(target->instance, record);
	return record;
}
