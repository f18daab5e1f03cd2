#include "report/rebuild.h"

#include "model/counts.h"
#include "model/histogram.h"
#include "model/live_set.h"
#include "model/phase_path.h"
#include "model/unseen.h"
#include "model/why.h"

#include <string.h>

#define AFTER_END GCTRACE_DELAY_COUNT
#define MAX_PHASE_LEVELS 8

struct rebuild {
	struct tallies *tallies;
	struct why why;	       /* only its sums */
	struct record *totals; /* a summary with just its counts and the holders of the CPU */
	struct counting counting;
	struct elapsed stalled;
	bool has_lower_bounds;
	struct maybe unfinished_ns; /* of the longest pause that had not ended */
	/* The pause with the longest wait of each cause, and the one with the longest after its
	 * end. */
	struct record *waited[AFTER_END + 1];
};

struct rebuild *rebuild_new(void)
{
	struct rebuild *rebuild = g_new0(struct rebuild, 1);

	rebuild->tallies = tallies_new();
	rebuild->totals = record_new(RECORD_SUMMARY);
	return rebuild;
}

void rebuild_free(struct rebuild *rebuild)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rebuild->waited); i++)
		record_free(rebuild->waited[i]);
	record_free(rebuild->totals);
	tallies_free(rebuild->tallies);
	g_free(rebuild);
}

static void count(struct rebuild *rebuild, enum histogram_kind kind, const char *label,
		  struct maybe ns)
{
	struct histogram like = { .name = histogram_name(kind), .label = label };

	if (ns.known)
		tallies_add(rebuild->tallies, &like, ns.value);
}

static const struct long_wait *wait_in(const struct record *pause, unsigned int cause)
{
	if (!pause)
		return NULL;
	if (cause == AFTER_END)
		return &pause->pause.why.wait_after_end;
	return pause->pause.why.waits.count ? why_wait(&pause->pause.why, cause) : NULL;
}

static void add_holders(struct record *totals, const struct why *why)
{
	const struct long_wait *wait =
		why->waits.count ? why_wait(why, GCTRACE_DELAY_RUNQUEUE) : NULL;

	why_add_holders(totals, &totals->summary.why, why);
	/* A log from before they were listed names one in each pause. */
	if (!why->cpu_holders.count && wait && wait->cpu_holder)
		why_add_holder(totals, &totals->summary.why,
			       &(struct cpu_holder){ wait->cpu_holder, wait->cpu_holder_is_own,
						     wait->duration_ns });
}

static void add_pause(struct rebuild *rebuild, const struct record *record)
{
	const struct pause *pause = &record->pause;

	count(rebuild, HISTOGRAM_PAUSE, pause->operation, pause->duration_ns);
	count(rebuild, HISTOGRAM_TTSP, NULL, pause->ttsp_ns);
	if (pause->unfinished)
		rebuild->unfinished_ns =
			known(MAX(rebuild->unfinished_ns.value, pause->duration_ns.value));
	add_holders(rebuild->totals, &pause->why);
	counts_add_pause(rebuild->totals, pause);
	why_add_sums(&rebuild->why, &pause->why);
	why_keep_longest(&rebuild->totals->summary, &pause->why);
	for (unsigned int cause = 0; cause <= AFTER_END; cause++) {
		const struct long_wait *wait = wait_in(record, cause);
		const struct long_wait *longest =
			wait ? wait_in(rebuild->waited[cause], cause) : NULL;

		if (wait && wait->duration_ns.value > (longest ? longest->duration_ns.value : 0)) {
			record_free(rebuild->waited[cause]);
			rebuild->waited[cause] = record_share(record);
		}
	}
}

/* They are in order of their start, so each is part of the latest one above its level. */
static void add_phases(struct rebuild *rebuild, const struct collection *collection)
{
	char *paths[MAX_PHASE_LEVELS];
	uint64_t levels[MAX_PHASE_LEVELS];
	size_t depth = 0;

	for (size_t i = 0; i < collection->phases.count; i++) {
		const struct timed_phase *phase = &collection->phases.items[i];

		while (depth &&
		       (levels[depth - 1] >= phase->level.value || depth == MAX_PHASE_LEVELS))
			g_free(paths[--depth]);

		struct histogram like = {
			.name = histogram_name(HISTOGRAM_PHASE),
			.label = phase->name,
			.level = known(phase->level.value),
			.parent = depth ? paths[depth - 1] : NULL,
			.concurrent = phase->concurrent,
		};

		if (phase->duration_ns.known)
			tallies_add(rebuild->tallies, &like, phase->duration_ns.value);
		/* Most have no parts, and need no path. */
		if (i + 1 == collection->phases.count || phase[1].level.value <= phase->level.value)
			continue;
		levels[depth] = phase->level.value;
		paths[depth++] = phase_path_text(like.parent, phase->name);
	}
	while (depth)
		g_free(paths[--depth]);
}

static void add_stall(struct rebuild *rebuild, const struct record *event)
{
	const struct stall *stall = &event->stall;
	struct histogram like = { .name = histogram_name(HISTOGRAM_STALL), .label = stall->kind };

	rebuild->has_lower_bounds |= stall->lower_bound;
	if (!stall->duration_ns.known)
		return;
	tallies_add_sum(rebuild->tallies, &like, stall->duration_ns.value,
			MAX(stall->count.value, 1));
	counts_add_stall(rebuild->totals, stall);
	/* Of a sum of short ones, only the second that they were in is known. */
	if (stall->count.known)
		rebuild->stalled.total_ns += stall->duration_ns.value;
	else
		elapsed_add(&rebuild->stalled, event->time_ns.value,
			    event->time_ns.value + stall->duration_ns.value);
}

static void add_collection(struct rebuild *rebuild, const struct record *event)
{
	const struct collection *collection = &event->collection;
	struct record counted = *event;

	count(rebuild, HISTOGRAM_COLLECTION, collection->kind, collection->duration_ns);
	add_phases(rebuild, collection);
	/* An older log has only the cause. */
	counted.collection.trigger_is_humongous |=
		collection->trigger_thread &&
		!g_strcmp0(collection->cause, "G1 Humongous Allocation");
	counts_add_collection(rebuild->totals, &rebuild->counting, &counted);
}

static void add_compile(struct rebuild *rebuild, const struct compile *compile)
{
	g_autofree char *both =
		compile->role ? g_strjoin(" ", compile->role, compile->result, NULL) : NULL;

	count(rebuild, HISTOGRAM_COMPILE, both ? both : compile->result, compile->duration_ns);
}

void rebuild_add(struct rebuild *rebuild, const struct record *event)
{
	switch (event->type) {
	case RECORD_PAUSE:
		add_pause(rebuild, event);
		break;
	case RECORD_COLLECTION:
		add_collection(rebuild, event);
		break;
	case RECORD_STALL:
		add_stall(rebuild, event);
		break;
	case RECORD_STATUS:
		count(rebuild, HISTOGRAM_STATUS, event->status.from, event->status.duration_ns);
		break;
	case RECORD_COMPILE:
		add_compile(rebuild, &event->compile);
		break;
	default:
		break;
	}
}

size_t rebuild_histogram_count(const struct rebuild *rebuild)
{
	return tallies_count(rebuild->tallies);
}

struct record *rebuild_counts(const struct rebuild *rebuild)
{
	const struct summary *totals = &rebuild->totals->summary;
	struct record *record = record_new(RECORD_SUMMARY);
	struct summary *summary = &record->summary;

	counts_add_summary(record, totals);
	live_set_store(record, &rebuild->counting.live_history, 0);
	summary->heap_after_time_ns = totals->heap_after_time_ns;
	summary->any_stalled_ns = unless_zero(rebuild->stalled.total_ns);
	memcpy(summary->why_max_ns, totals->why_max_ns, sizeof(summary->why_max_ns));
	memcpy(summary->kernel_max_ns, totals->kernel_max_ns, sizeof(summary->kernel_max_ns));
	return record;
}

struct record *rebuild_summary(const struct rebuild *rebuild, const struct record *attach)
{
	const struct description *target =
		attach ? &attach->description : &(const struct description){ 0 };
	struct record *record = rebuild_counts(rebuild);
	struct summary *summary = &record->summary;

	tallies_store(rebuild->tallies, record);
	summary->why = rebuild->why;
	for (unsigned int cause = 0; cause <= AFTER_END; cause++) {
		const struct long_wait *wait = wait_in(rebuild->waited[cause], cause);

		if (wait && cause == AFTER_END)
			summary->why.wait_after_end = why_copy_wait(record, wait);
		else if (wait)
			*RECORD_APPEND(record, summary->why.waits) = why_copy_wait(record, wait);
	}
	why_add_holders(record, &summary->why, &rebuild->totals->summary.why);
	why_rank_holders(&summary->why);
	why_set_verdict(record, &summary->why);
	summary->stalled_is_lower_bound = rebuild->has_lower_bounds;
	summary->current_pause_ns = rebuild->unfinished_ns;
	for (size_t i = 0; i < target->unavailable.count; i++)
		unseen_add(record, target->unavailable.items[i].feature,
			   target->unavailable.items[i].reason);
	return record;
}
