#include "top/entry.h"

#include "model/finding.h"

struct entry *entry_new(const struct record *about)
{
	static uint64_t serial;
	struct entry *entry = g_new0(struct entry, 1);

	entry->serial = ++serial;
	entry->about = record_share(about);
	entry->whole = entry->recent = headline_of(about, NULL);
	entry->collections = records_new();
	return entry;
}

static void kept_pause_free(gpointer data)
{
	struct kept_pause *kept = data;

	record_free(kept->pause);
	g_ptr_array_unref(kept->collections);
	g_free(kept);
}

void entry_free(struct entry *entry)
{
	record_free(entry->about);
	record_free(entry->summary);
	record_free(entry->detach);
	window_clear(&entry->window);
	g_queue_clear_full(&entry->pauses, kept_pause_free);
	g_ptr_array_unref(entry->collections);
	g_free(entry->untraced_reason);
	g_free(entry);
}

/* The join passes a pause's collections on just before it, and then frees them. */
static void keep_pause(struct entry *entry, const struct record *record)
{
	struct kept_pause kept = { record_share(record), entry->collections };
	struct pause *pause = &kept.pause->pause;

	pause->collections.items = NULL;
	pause->collections.count = 0;
	for (guint i = 0; i < kept.collections->len; i++)
		*RECORD_APPEND(kept.pause, pause->collections) =
			&((struct record *)kept.collections->pdata[i])->collection;
	entry->collections = records_new();
	g_queue_push_head(&entry->pauses, g_memdup2(&kept, sizeof(kept)));
	if (entry->pauses.length > KEPT_PAUSES)
		kept_pause_free(g_queue_pop_tail(&entry->pauses));
}

static void keep_summary(struct entry *entry, const struct record *record)
{
	record_free(entry->summary);
	entry->summary = record_share(record);
	entry->whole = headline_of(entry->about, entry->summary);
	entry->recent = window_advance(&entry->window, entry->about, entry->summary);

	uint64_t open_ns = record->summary.current_pause_ns.value;

	if (record->summary.final)
		entry->open_ns = !entry->detach && open_ns >= SHOWN_PAUSE_NS ? open_ns : 0;
}

void entry_take(struct entry *entry, const struct record *record)
{
	if (record->type == RECORD_COLLECTION && record->collection.joined) {
		g_ptr_array_add(entry->collections, record_share(record));
	} else if (record->type == RECORD_PAUSE) {
		keep_pause(entry, record);
	} else if (record->type == RECORD_SUMMARY) {
		keep_summary(entry, record);
	} else if (record->type == RECORD_DETACH && !entry->detach) {
		entry->detach = record_share(record);
		entry->ended_at_us = g_get_monotonic_time();
	}
}

struct maybe entry_limit_bytes(const struct entry *entry)
{
	return entry->whole.heap_max_bytes.value ? entry->whole.heap_max_bytes
						 : entry->about->description.limits.memory_bytes;
}

bool entry_has_failed(const struct entry *entry)
{
	const struct detach *detach = entry->detach ? &entry->detach->detach : NULL;

	return detach && (detach->oom_killed || detach->signal.known || detach->exit_code.value);
}

/* Most urgent first. A short pause does not count, or the rows would never keep still. */
enum urgency {
	FROZEN,
	OOM_KILLED,
	TROUBLED,
	FAILED,
	UNTRACED,
	WELL,
	ENDED
};

static enum urgency urgency_of(const struct entry *entry)
{
	const struct finding *worst = entry->whole.worst_finding;

	if (entry->detach && entry->detach->detach.oom_killed)
		return OOM_KILLED;
	if (entry->detach)
		return entry_has_failed(entry) ? FAILED : ENDED;
	if (entry->open_ns >= OPEN_PAUSE_NS)
		return FROZEN;
	if (worst && severity_of(worst) >= SEVERITY_WARNING)
		return TROUBLED;
	return entry->untraced_reason ? UNTRACED : WELL;
}

int entries_worst_first(const struct entry *a, const struct entry *b, bool recent)
{
	int order = (int)urgency_of(a) - (int)urgency_of(b);

	return order ?: headlines_worst_first(entry_figures(a, recent), entry_figures(b, recent));
}
