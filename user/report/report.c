#include "report/report.h"

#include "output/join.h"
#include "output/text/text.h"
#include "report/coverage.h"
#include "report/json_read.h"

#include <inttypes.h>

struct ledger {
	struct output output;
	struct ledger_options options;
	struct join *join;
	GHashTable *by_target;
	GPtrArray *accounts;
	size_t histograms;
	GHashTable *runs; /* the first pause after each attach record, and where it was read */
};

static guint evidence_hash(gconstpointer key)
{
	const struct evidence *evidence = key;

	return (guint)(evidence->target * 31 + evidence->account.pid);
}

static gboolean evidence_equal(gconstpointer first, gconstpointer second)
{
	const struct evidence *a = first, *b = second;

	return a->target == b->target && a->account.pid == b->account.pid;
}

static void evidence_free(gpointer data)
{
	struct evidence *evidence = data;

	record_free(evidence->account.attach);
	record_free(evidence->account.summary);
	g_clear_pointer(&evidence->account.timeline, timeline_free);
	g_ptr_array_unref(evidence->account.notes);
	record_free(evidence->saved);
	g_clear_pointer(&evidence->rebuild, rebuild_free);
	g_free(evidence);
}

static struct evidence *evidence_for(struct ledger *ledger, const struct record *record)
{
	struct evidence key = { .account.pid = record->pid.value, .target = record->target.value };
	struct evidence *evidence = g_hash_table_lookup(ledger->by_target, &key);

	if (evidence)
		return evidence;
	evidence = g_memdup2(&key, sizeof(key));
	evidence->account.notes = g_ptr_array_new_with_free_func(g_free);
	evidence->account.timeline = ledger->options.timelines ? timeline_new() : NULL;
	evidence->account.first_ns = UINT64_MAX;
	evidence->first_pause_ns = UINT64_MAX;
	evidence->lowest_gc_id = UINT64_MAX;
	evidence->begins_run = true;
	evidence->rebuild = rebuild_new();
	g_hash_table_add(ledger->by_target, evidence);
	g_ptr_array_add(ledger->accounts, evidence);
	return evidence;
}

static void take_summary(struct ledger *ledger, struct evidence *evidence,
			 const struct record *record)
{
	const struct summary *saved = evidence->saved ? &evidence->saved->summary : NULL;

	if (saved && !record->summary.final &&
	    (saved->final || saved->traced_ns.value > record->summary.traced_ns.value))
		return;
	record_free(evidence->saved);
	evidence->saved = record_share(record);
	if (record->summary.final && !ledger->options.rebuild && evidence->rebuild) {
		ledger->histograms -= rebuild_histogram_count(evidence->rebuild);
		g_clear_pointer(&evidence->rebuild, rebuild_free);
	}
}

static uint64_t end_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_PAUSE:
		return record->time_ns.value + record->pause.duration_ns.value;
	case RECORD_COLLECTION:
		return record->time_ns.value + record->collection.duration_ns.value;
	case RECORD_STALL:
		return record->time_ns.value + record->stall.duration_ns.value;
	case RECORD_COMPILE:
		return record->time_ns.value + record->compile.duration_ns.value;
	default:
		return record->time_ns.value;
	}
}

static void take_event(struct ledger *ledger, struct evidence *evidence, const struct record *event)
{
	const struct collection *collection = &event->collection;

	evidence->events_end_ns = MAX(evidence->events_end_ns, end_of(event));
	evidence->has_ranked_events |= event->type == RECORD_COMPILE;
	if (event->type == RECORD_PAUSE) {
		evidence->pauses++;
		evidence->first_pause_ns = MIN(evidence->first_pause_ns, event->time_ns.value);
		if (event->time_ns.value >= evidence->last_pause.time_ns)
			evidence->last_pause =
				(struct point){ .time_ns = event->time_ns.value,
						.value = event->pause.duration_ns.value };
	}
	if (event->type == RECORD_COLLECTION && collection->gc_id.known) {
		evidence->collections++;
		evidence->lowest_gc_id = MIN(evidence->lowest_gc_id, collection->gc_id.value);
		evidence->highest_gc_id = MAX(evidence->highest_gc_id, collection->gc_id.value);
		evidence->has_domains |= collection->domain.known;
		evidence->has_ranked_events |= collection->trigger_stack.count > 0;
	}
	if (evidence->rebuild) {
		ledger->histograms -= rebuild_histogram_count(evidence->rebuild);
		rebuild_add(evidence->rebuild, event);
		ledger->histograms += rebuild_histogram_count(evidence->rebuild);
	}
	if (evidence->account.timeline)
		timeline_add(evidence->account.timeline, event, ledger->accounts->len);
}

static void ledger_write(struct output *output, const struct record *record)
{
	struct ledger *ledger = (struct ledger *)output;
	struct evidence *evidence = evidence_for(ledger, record);
	struct account *account = &evidence->account;

	account->first_ns = MIN(account->first_ns, record->time_ns.value);
	account->last_ns = MAX(account->last_ns, end_of(record));
	if (record->type == RECORD_ATTACH) {
		if (!account->attach)
			account->attach = record_share(record);
	} else if (record->type == RECORD_SUMMARY) {
		take_summary(ledger, evidence, record);
	} else if (record->type == RECORD_DETACH) {
		evidence->detached = true;
	} else {
		take_event(ledger, evidence, record);
	}
}

static bool ledger_flush(struct output *output G_GNUC_UNUSED)
{
	return true;
}

/* The ledger outlives its join. */
static void ledger_leave(struct output *output G_GNUC_UNUSED)
{
}

struct ledger *ledger_new(const struct ledger_options *options)
{
	struct ledger *ledger = g_new0(struct ledger, 1);

	ledger->output = (struct output){ ledger_write, ledger_flush, ledger_leave };
	ledger->options = *options;
	ledger->join = join_new();
	ledger->by_target = g_hash_table_new(evidence_hash, evidence_equal);
	ledger->accounts = g_ptr_array_new_with_free_func(evidence_free);
	ledger->runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	join_add_output(ledger->join, &ledger->output);
	return ledger;
}

void ledger_free(struct ledger *ledger)
{
	g_clear_pointer(&ledger->join, join_free);
	g_hash_table_unref(ledger->runs);
	g_hash_table_unref(ledger->by_target);
	g_ptr_array_unref(ledger->accounts);
	g_free(ledger);
}

void ledger_add_output(struct ledger *ledger, struct output *output)
{
	join_add_output(ledger->join, output);
}

/* A log and its copy, such as one that is gzipped, would count everything twice. */
static bool check_is_new(struct ledger *ledger, const struct record *pause,
			 const struct log_reader *reader, struct error *err)
{
	g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
					       pause->pid.value, pause->target.value,
					       pause->pause.domain.value, pause->time_ns.value);
	const char *place = g_hash_table_lookup(ledger->runs, key);

	if (place)
		return fail(err, "this pause is also at %s; give each log only once", place);
	g_hash_table_insert(ledger->runs, g_steal_pointer(&key),
			    g_strdup_printf("%s:%" PRIu64, reader->name, reader->line));
	return true;
}

static bool take(struct record *taken, const struct log_reader *reader, struct error *err)
{
	struct ledger *ledger = reader->context;
	g_autoptr(record_t) record = taken;

	if (!record_is_of_a_trace(record))
		return true;

	struct evidence *evidence = evidence_for(ledger, record);

	if (ledger->accounts->len > LEDGER_MAX_TARGETS)
		return fail(err, "there are more than the limit of %d targets; give fewer files",
			    LEDGER_MAX_TARGETS);
	evidence->begins_run |= record->type == RECORD_ATTACH || reader->records == 1;
	if (record->type == RECORD_PAUSE && evidence->begins_run) {
		evidence->begins_run = false;
		if (!check_is_new(ledger, record, reader, err))
			return false;
	}
	join_push(ledger->join, g_steal_pointer(&record));
	return ledger->histograms <= LEDGER_MAX_HISTOGRAMS ||
	       fail(err, "the events have more than the limit of %d different names",
		    LEDGER_MAX_HISTOGRAMS);
}

struct log_reader ledger_reader(struct ledger *ledger, const char *name)
{
	return (struct log_reader){ .name = name, .take = take, .context = ledger };
}

static int time_order(gconstpointer first, gconstpointer second)
{
	const struct account *a = *(struct account *const *)first;
	const struct account *b = *(struct account *const *)second;

	if (a->first_ns != b->first_ns)
		return a->first_ns < b->first_ns ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

const GPtrArray *ledger_close(struct ledger *ledger)
{
	g_clear_pointer(&ledger->join, join_free);
	g_ptr_array_sort(ledger->accounts, time_order);
	for (guint i = 0; i < ledger->accounts->len; i++) {
		struct evidence *evidence = ledger->accounts->pdata[i];

		evidence_weigh(evidence, ledger->options.rebuild);
		g_clear_pointer(&evidence->rebuild, rebuild_free);
		if (evidence->account.timeline)
			timeline_close(evidence->account.timeline, ledger->accounts->len);
	}
	return ledger->accounts;
}

void account_text(const struct account *account, const struct format *format, GString *out)
{
	const struct page page = { format, out };

	if (account->attach) {
		struct record header = *account->attach;

		/* No events follow, and so no heads for their columns. */
		header.description.filters.summary_only = true;
		text_description(&page, &header);
	} else {
		put(&page, "pid %" PRIu64, account->pid);
		end_line(&page);
	}
	for (guint i = 0; i < account->notes->len; i++) {
		set_ink(&page, INK_YELLOW);
		put(&page, "note: %s", (const char *)account->notes->pdata[i]);
		set_ink(&page, INK_PLAIN);
		end_line(&page);
	}
	if (account->summary)
		text_summary(&page, account->summary);
}
