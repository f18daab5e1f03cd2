#include "trace/open_pauses.h"

#include "abi/open.h"
#include "base/clock.h"
#include "model/why.h"
#include "model/words.h"
#include "trace/decode_why.h"
#include "trace/ending.h"
#include "trace/scheduler.h"
#include "trace/sighting.h"

#include <string.h>

/* Less, by the time between two calls, so that a look finds every pause before it is long. */
#define LOOK_EVERY_NS (950 * NS_PER_MS)
#define LOOK_OFTEN_EVERY_NS (200 * NS_PER_MS)

struct open_pauses {
	struct backlog *backlog;
	struct target *target;
	GSource *alarm;
	struct sighting sighting;
	uint64_t look_every_ns;
	uint64_t next_look_ns;
	bool is_looking;
	bool is_last_look;
	bool awaits_long_one;
	uint64_t told_up_to_ns; /* the latest begin of a pause that has been told of */
	GArray *explained;	/* at the end: struct explained_pause_event */
};

struct open_pauses *open_pauses_new(struct backlog *backlog, GSource *alarm)
{
	struct open_pauses *pauses = g_new0(struct open_pauses, 1);

	pauses->backlog = backlog;
	pauses->target = backlog->target;
	pauses->alarm = alarm;
	pauses->look_every_ns = LOOK_EVERY_NS;
	pauses->explained = g_array_new(FALSE, FALSE, sizeof(struct explained_pause_event));
	open_pauses_watch(pauses);
	return pauses;
}

void open_pauses_look_often(struct open_pauses *pauses)
{
	pauses->look_every_ns = LOOK_OFTEN_EVERY_NS;
	pauses->next_look_ns = MIN(pauses->next_look_ns, kernel_clock_ns() + LOOK_OFTEN_EVERY_NS);
}

void open_pauses_free(struct open_pauses *pauses)
{
	sighting_clear(&pauses->sighting);
	g_array_unref(pauses->explained);
	g_free(pauses);
}

static void add_other_domain(const void *key, const void *value, void *open)
{
	struct open_pause pause = *(const struct open_pause *)value;

	pause.event.domain = ((const struct pause_key *)key)->domain;
	if (pause.begin_ns)
		g_array_append_val(open, pause);
}

/* What the probes know of domain 0 comes first, and the runtime's memory fills in the rest. */
static struct open_pause main_pause(const struct open_pauses *pauses)
{
	const struct target_slot *slot = pauses->target->slot;
	const struct current_pause *seen = &pauses->sighting.pause;
	struct open_pause pause = { 0 };

	if (slot->main_pause_is_open)
		memcpy(&pause, slot->main_pause, sizeof(pause));
	if (seen->begin_ns > slot->main_pause_ended_ns) {
		pause.begin_ns = pause.begin_ns ?: seen->begin_ns;
		pause.reached_ns = pause.reached_ns ?: seen->reached_ns;
		pause.event.operation = pause.event.operation ?: seen->operation;
	}
	if (pause.begin_ns <= slot->main_pause_ended_ns)
		pause.begin_ns = 0;
	return pause;
}

/* An array of struct open_pause, each with its event filled in up to `end_ns`. */
static GArray *list_open(const struct open_pauses *pauses, uint64_t end_ns)
{
	const struct target *target = pauses->target;
	GArray *open = g_array_new(FALSE, FALSE, sizeof(struct open_pause));
	struct open_pause first = main_pause(pauses);

	if (first.begin_ns)
		g_array_append_val(open, first);
	if (target->slot->open_used)
		kernel_each_entry(target->kernel, "open_pauses", target->slot->id, add_other_domain,
				  open);
	for (guint i = open->len; i-- > 0;) {
		struct open_pause *pause = &g_array_index(open, struct open_pause, i);
		uint64_t begin_ns = pause->begin_ns;

		pause->event.header = (struct event_header){ target->slot->id, EVENT_PAUSE,
							     begin_ns, end_ns - begin_ns };
		pause->event.ttsp_ns = pause->reached_ns > begin_ns && pause->reached_ns <= end_ns
					       ? pause->reached_ns - begin_ns
					       : UNKNOWN_NS;
		pause->event.gc_count = MIN(pause->event.gc_count, MAX_PAUSE_COLLECTIONS);
		pause->event.partial = begin_ns < target->slot->live_since_ns;
		if (begin_ns >= end_ns)
			g_array_remove_index(open, i);
	}
	return open;
}

static struct open_pause_query query_for(const struct open_pauses *pauses,
					 const struct open_pause *pause)
{
	const struct sighting *sighting = &pauses->sighting;
	struct open_pause_query query = {
		.target = pauses->target->slot->id,
		.watch = (uint32_t)pause->watch,
		.begin_ns = pause->begin_ns,
		.reached_ns = pause->reached_ns >= pause->begin_ns ? pause->reached_ns : 0,
		.end_ns = pause->begin_ns + pause->event.header.duration_ns,
	};

	if (!pause->event.domain && sighting->at_ns > pause->begin_ns) {
		g_strlcpy((char *)query.coordinator, sighting->pause.coordinator, THREAD_NAME_SIZE);
		if (!query.reached_ns)
			memcpy(query.last_thread, sighting->pause.last_thread, THREAD_NAME_SIZE);
	}
	query.is_stopping =
		!query.reached_ns &&
		(query.last_thread[0] || plan_has_feature(pauses->target->instance->plan, "ttsp"));
	return query;
}

static void adopt(const struct open_pauses *pauses, const struct open_pause *pause)
{
	const struct target *target = pauses->target;
	struct open_pause_query query = query_for(pauses, pause);

	if (target->slot->why_owner && !pause->watch)
		scheduler_adopt(target->kernel, target->instance->process, &query);
}

static struct explained_pause_event unexplained(const struct open_pauses *pauses,
						const struct open_pause *pause)
{
	struct explained_pause_event event = { .pause = pause->event };

	if (pauses->target->slot->why_owner)
		event.why.spent.ns[GCTRACE_DELAY_UNEXPLAINED] = pause->event.header.duration_ns;
	return event;
}

static struct explained_pause_event explained(const struct open_pauses *pauses,
					      const struct open_pause *pause)
{
	const struct target *target = pauses->target;
	struct explained_pause_event event = unexplained(pauses, pause);
	struct open_pause_query query = query_for(pauses, pause);

	adopt(pauses, pause);
	if (target->slot->why_owner)
		scheduler_explain(target->kernel, target->instance->process, &query, &event.why);
	if (query.last_thread[0])
		memcpy(event.why.last_thread, query.last_thread, THREAD_NAME_SIZE);
	if (query.is_stopping && event.why.last_thread[0])
		event.pause.ttsp_ns = event.pause.header.duration_ns;
	return event;
}

static void tell(struct open_pauses *pauses, const struct open_pause *pause)
{
	struct explained_pause_event event = explained(pauses, pause);
	g_autoptr(record_t) scratch = record_new(RECORD_OPEN_PAUSE);
	struct why *why = &scratch->pause.why;

	decode_why(scratch, why, &event.why, true);

	bool is_stopping = event.pause.ttsp_ns == event.pause.header.duration_ns;
	const char *thread = is_stopping ? why->last_thread : why_awaited_thread(why);
	g_autofree char *reason =
		thread ? g_strdup_printf("; it waits for thread \"%s\"", thread) : NULL;
	bool runs = why->ns[GCTRACE_DELAY_RUNNING].value > why_total_ns(why) / 2;

	say("pid %d: a pause has been open for %s and has not ended%s",
	    process_pid(pauses->target->instance->process),
	    DURATION(known(event.pause.header.duration_ns)),
	    reason ? reason
	    : runs ? "; the runtime is at work"
		   : "");
	event.pause.header.type = EVENT_OPEN_PAUSE;
	if (pauses->target->slot->send_events)
		backlog_add_own(pauses->backlog, &event.pause.header, sizeof(event));
}

/* The probes will see the end of a pause that began before the attach, but not its name. */
static void follow_earlier(const struct open_pauses *pauses, const struct open_pause *pause)
{
	struct target_slot *slot = pauses->target->slot;

	if (!pause->event.partial || slot->earlier_begin_ns)
		return;
	slot->earlier_operation = pause->event.operation;
	__atomic_store_n(&slot->earlier_begin_ns, pause->begin_ns, __ATOMIC_RELEASE);
	adopt(pauses, pause);
}

static void review(struct open_pauses *pauses)
{
	g_autoptr(GArray) open = list_open(pauses, kernel_clock_ns());
	uint64_t told_up_to_ns = pauses->told_up_to_ns;

	pauses->awaits_long_one = false;
	for (guint i = 0; i < open->len; i++) {
		const struct open_pause *pause = &g_array_index(open, struct open_pause, i);

		follow_earlier(pauses, pause);
		if (pause->begin_ns <= told_up_to_ns)
			continue;
		if (pause->event.header.duration_ns >= OPEN_PAUSE_NS) {
			pauses->told_up_to_ns = MAX(pauses->told_up_to_ns, pause->begin_ns);
			tell(pauses, pause);
		} else {
			pauses->next_look_ns =
				MIN(pauses->next_look_ns, pause->begin_ns + OPEN_PAUSE_NS);
			pauses->awaits_long_one = true;
		}
	}
}

void open_pauses_watch(struct open_pauses *pauses)
{
	const struct target_slot *slot = pauses->target->slot;
	uint64_t now_ns = kernel_clock_ns();
	bool is_first = !pauses->next_look_ns;
	/* A target with one domain needs no look for as long as its pauses keep ending. */
	bool is_due = now_ns >= pauses->next_look_ns &&
		      (is_first || slot->open_used ||
		       now_ns >= slot->main_pause_ended_ns + pauses->look_every_ns);

	if (slot->died_ns)
		return;
	if (is_due && !pauses->is_looking) {
		sighting_ask(&pauses->sighting, pauses->target,
			     is_first || pauses->awaits_long_one ? pauses->alarm : NULL);
		/* At the same moments for all targets, so that one job serves them. */
		pauses->next_look_ns = (now_ns / pauses->look_every_ns + 1) * pauses->look_every_ns;
		pauses->is_looking = true;
	}
	/* The first call comes before the target's `attach` record. */
	if (is_first || !pauses->is_looking || !sighting_settle(&pauses->sighting))
		return;
	pauses->is_looking = false;
	review(pauses);
}

/* Zeroes if none is open. */
static struct open_pause longest_open(const struct open_pauses *pauses)
{
	g_autoptr(GArray) open =
		list_open(pauses, ending_time_ns(pauses->target, kernel_clock_ns()));
	struct open_pause longest = { 0 };

	for (guint i = 0; i < open->len; i++) {
		const struct open_pause *pause = &g_array_index(open, struct open_pause, i);

		if (!i || pause->begin_ns < longest.begin_ns)
			longest = *pause;
	}
	return longest;
}

bool open_pauses_longest(struct open_pauses *pauses, struct explained_pause_event *out)
{
	struct open_pause longest = longest_open(pauses);

	if (longest.event.header.duration_ns < OPEN_PAUSE_NS)
		return false;
	*out = explained(pauses, &longest);
	return true;
}

uint64_t open_pauses_longest_ns(const struct open_pauses *pauses)
{
	return longest_open(pauses).event.header.duration_ns;
}

bool open_pauses_last_look(struct open_pauses *pauses)
{
	if (!pauses->is_last_look)
		sighting_ask(&pauses->sighting, pauses->target, pauses->alarm);
	pauses->is_last_look = true;
	return sighting_settle(&pauses->sighting);
}

void open_pauses_explain(struct open_pauses *pauses)
{
	g_autoptr(GArray) open =
		list_open(pauses, ending_time_ns(pauses->target, kernel_clock_ns()));

	for (guint i = 0; i < open->len; i++) {
		struct explained_pause_event event =
			explained(pauses, &g_array_index(open, struct open_pause, i));

		g_array_append_val(pauses->explained, event);
	}
}

static struct explained_pause_event as_explained_before(const struct open_pauses *pauses,
							const struct open_pause *pause)
{
	for (guint i = 0; i < pauses->explained->len; i++) {
		const struct explained_pause_event *event =
			&g_array_index(pauses->explained, struct explained_pause_event, i);

		if (event->pause.domain == pause->event.domain &&
		    event->pause.header.start_ns == pause->begin_ns)
			return *event;
	}
	return unexplained(pauses, pause);
}

/* A JVM stops its threads in order to exit, and never starts them again. */
static bool is_orderly_exit(const struct pause_event *event, const struct detach *ending)
{
	return ending->exit_code.known && !event->gc && !event->gc_count &&
	       event->header.duration_ns < OPEN_PAUSE_NS;
}

GArray *open_pauses_finish(struct open_pauses *pauses)
{
	const struct target *target = pauses->target;
	g_autoptr(GArray) open = list_open(pauses, ending_time_ns(target, target->stopped_at_ns));
	GArray *unfinished = g_array_new(FALSE, FALSE, sizeof(struct explained_pause_event));
	struct detach ending = { 0 };

	ending_describe(target, &ending);
	for (guint i = 0; i < open->len; i++) {
		struct explained_pause_event event =
			as_explained_before(pauses, &g_array_index(open, struct open_pause, i));
		/* The pause that a process died in is of interest however short it was. */
		bool is_slow = event.pause.header.duration_ns >= target->slot->slower_than_ns ||
			       target->slot->died_ns;

		if (is_orderly_exit(&event.pause, &ending))
			continue;
		event.pause.unfinished = true;
		g_array_append_val(unfinished, event);
		if (target->slot->send_events && is_slow)
			backlog_add_own(pauses->backlog, &event.pause.header, sizeof(event));
	}
	return unfinished;
}
