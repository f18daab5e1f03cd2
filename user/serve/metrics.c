#include "serve/metrics.h"

#include "model/histogram.h"
#include "model/unseen.h"
#include "model/words.h"
#include "output/schema.h"
#include "serve/exposition.h"
#include "serve/longest.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The histograms' families come first, numbered by enum histogram_kind. */
enum family_id {
	INFO = HISTOGRAM_KIND_END,
	UNAVAILABLE,
	PAUSES,
	STOPPED,
	CURRENT_PAUSE,
	LONGEST_PAUSE,
	LONGEST_TTSP,
	STALLED,
	CAUSE,
	EVACUATED_BYTES,
	EVACUATED_REGIONS,
	EVACUATED_OBJECTS,
	ALLOCATED,
	ALLOCATION_TIME,
	PROMOTED,
	COLLECTIONS,
	FAILURES,
	HEAP_AFTER,
	HEAP_LIVE,
	HEAP_MAX,
	POOL_AFTER,
	FINDING,
	LOST,
	DETACHED,
	TARGETS,
	UNTRACED,
	MISSED,
	PROCESS_EVENTS_LOST,
	LOG_LOST,
	LOG_FAILING,
	FAMILY_COUNT
};

static const struct family families[FAMILY_COUNT] = {
	[HISTOGRAM_PAUSE] = { "pause_seconds", "Pauses, time to safepoint included.", "operation",
			      24 },
	[HISTOGRAM_TTSP] = { "time_to_safepoint_seconds", "Time to stop all threads.", NULL, 1 },
	[HISTOGRAM_COLLECTION] = { "collection_seconds", "Collections.", "kind", 8 },
	[HISTOGRAM_PHASE] = { "phase_seconds", "Phases of collections.", "phase", 160 },
	[HISTOGRAM_STALL] = { "stall_seconds", "Stalls of single threads.", "kind", 4 },
	[HISTOGRAM_STATUS] = { "status_seconds", "Stays in a concurrent collector's states.",
			       "status", 8 },
	[HISTOGRAM_COMPILE] = { "compile_seconds", "JIT compilations.", "result", 6 },
	[INFO] = { "target_info", .help = "A traced runtime.", "version" },
	[UNAVAILABLE] = { "feature_unavailable", .help = "What cannot be traced in a target.",
			  "feature" },
	[PAUSES] = { "pauses_total", .help = "All pauses." },
	[STOPPED] = { "stopped_seconds_total", .help = "Time in all pauses that have ended." },
	[CURRENT_PAUSE] = { "current_pause_seconds",
			    .help = "The length so far of a pause that has been open for a second, or 0." },
	[LONGEST_PAUSE] = { "longest_pause_seconds",
			    .help = "The longest pause of the last minute or two, or 0." },
	[LONGEST_TTSP] = { "longest_time_to_safepoint_seconds",
			   .help = "The longest of the last minute or two, or 0." },
	[STALLED] = { "stalled_seconds_total", .help = "Time in stalls, summed over the threads." },
	[CAUSE] = { "pause_cause_seconds_total", .help = "Time in pauses, by where it went.",
		    "cause" },
	[EVACUATED_BYTES] = { "evacuation_bytes_total", .help = "Evacuation, in bytes.", "field" },
	[EVACUATED_REGIONS] = { "evacuation_regions_total", .help = "Evacuation, in regions.",
				"field" },
	[EVACUATED_OBJECTS] = { "evacuation_objects_total", .help = "Evacuation, in objects.",
				"field" },
	[ALLOCATED] = { "allocated_bytes_total", .help = "Allocation between collections." },
	[ALLOCATION_TIME] = { "allocation_seconds_total",
			      .help = "The time that gctrace_allocated_bytes_total covers." },
	[PROMOTED] = { "promoted_bytes_total", .help = "Promotion to the old generation." },
	[COLLECTIONS] = { "collections_total", .help = "Collections, by kind and cause.", "kind" },
	[FAILURES] = { "collection_failures_total", .help = "Collections that ran out of room.",
		       "kind" },
	[HEAP_AFTER] = { "heap_after_gc_bytes", .help = "The heap in use after the latest GC." },
	[HEAP_LIVE] = { "heap_live_bytes", .help = "The live set, as it was last measured." },
	[HEAP_MAX] = { "heap_max_bytes", .help = "The limit on the heap." },
	[POOL_AFTER] = { "pool_after_gc_bytes", .help = "A pool's use after the latest GC.",
			 "pool" },
	[FINDING] = { "finding", .help = "1 for each finding that holds.", "id" },
	[LOST] = { "lost_events_total", .help = "What happened and was not recorded.", "reason" },
	[DETACHED] = { "optional_probes_detached", .help = "1 if its probes fired too often." },
	[TARGETS] = { "targets", .help = "Runtimes being traced." },
	[UNTRACED] = { "untraced_processes",
		       .help = "Processes that should be traced and cannot be." },
	[MISSED] = { "missed_processes_total", .help = "Processes that came and went untraced.",
		     "kind" },
	[PROCESS_EVENTS_LOST] = { "lost_process_events_total",
				  .help = "Forks, execs and exits that were not read." },
	[LOG_LOST] = { "log_lost_records_total", .help = "Records that the log could not take." },
	[LOG_FAILING] = { "log_failing", .help = "1 while the log cannot be written." },
};

struct known_target {
	char *labels;
	char *version;
	GHashTable *unavailable;
	bool explained;
	struct maybe heap_max_bytes;
	struct longest longest_pause;
	struct longest longest_ttsp;
	GHashTable *names[HISTOGRAM_KIND_END]; /* first come, so that no count changes its series */
};

struct metrics {
	GHashTable *targets; /* by id */
};

struct scrape {
	GStringChunk *text;
	GArray *rows[FAMILY_COUNT];
	struct bounds bounds;
	enum family_id next_family;
	guint next_row;
};

static GHashTable *text_set_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void known_target_free(gpointer data)
{
	struct known_target *target = data;

	for (int kind = 0; kind < HISTOGRAM_KIND_END; kind++)
		g_hash_table_unref(target->names[kind]);
	g_hash_table_unref(target->unavailable);
	longest_clear(&target->longest_pause);
	longest_clear(&target->longest_ttsp);
	g_free(target->labels);
	g_free(target->version);
	g_free(target);
}

struct metrics *metrics_new(void)
{
	struct metrics *metrics = g_new(struct metrics, 1);

	metrics->targets = g_hash_table_new_full(NULL, NULL, NULL, known_target_free);
	return metrics;
}

void metrics_free(struct metrics *metrics)
{
	g_hash_table_unref(metrics->targets);
	g_free(metrics);
}

static gboolean has_labels(gpointer id G_GNUC_UNUSED, gpointer target, gpointer labels)
{
	return !strcmp(((struct known_target *)target)->labels, labels);
}

/* Never cut, so that it joins with other exporters' series. It has nothing to escape. */
static void add_kubernetes_label(GString *labels, const char *label, const char *name)
{
	if (name)
		g_string_append_printf(labels, ",%s=\"%s\"", label, name);
}

static char *labels_of(const struct metrics *metrics, const struct record *attach)
{
	const struct description *about = &attach->description;
	GString *labels = g_string_new(NULL);

	g_string_printf(labels, "pid=\"%" PRIu64 "\"", attach->pid.value);
	exposition_add_label(labels, "runtime", about->runtime);
	exposition_add_label(labels, "collector", about->collector);
	exposition_add_label(labels, "command", about->command);
	exposition_add_label(labels, "container_id", about->container_id);
	exposition_add_label(labels, "pod_uid", about->pod_uid);
	add_kubernetes_label(labels, "namespace", about->kubernetes.pod_namespace);
	add_kubernetes_label(labels, "pod", about->kubernetes.pod);
	add_kubernetes_label(labels, "container", about->kubernetes.container);
	/* A provider names itself, and may take the name of another runtime in its process. */
	if (g_hash_table_find(metrics->targets, has_labels, labels->str))
		g_string_append_printf(labels, ",target=\"%" PRIu64 "\"", attach->target.value);
	return g_string_free(labels, FALSE);
}

static struct known_target *known_target_new(const struct description *about, char *labels)
{
	struct known_target *target = g_new0(struct known_target, 1);

	target->labels = labels;
	target->version = g_strdup(about->version);
	target->heap_max_bytes = about->heap_max_bytes;
	target->unavailable = text_set_new();
	for (size_t i = 0; i < about->unavailable.count; i++)
		g_hash_table_add(target->unavailable,
				 g_strdup(about->unavailable.items[i].feature));
	for (size_t i = 0; i < about->sources.count; i++)
		target->explained |= !strcmp(about->sources.items[i].feature, "why");
	for (int kind = 0; kind < HISTOGRAM_KIND_END; kind++)
		target->names[kind] = text_set_new();
	return target;
}

void metrics_observe(struct metrics *metrics, const struct record *record)
{
	gpointer id = GSIZE_TO_POINTER(record->target.value);
	struct known_target *target = g_hash_table_lookup(metrics->targets, id);

	if (record->type == RECORD_DETACH) {
		g_hash_table_remove(metrics->targets, id);
	} else if (record->type == RECORD_ATTACH && !target) {
		g_hash_table_insert(
			metrics->targets, id,
			known_target_new(&record->description, labels_of(metrics, record)));
	} else if (record->type == RECORD_ATTACH) { /* with names that came late */
		char *labels = labels_of(metrics, record);

		g_free(target->labels);
		target->labels = labels;
	} else if (record->type == RECORD_SUMMARY && target) {
		longest_observe(&target->longest_pause, &record->summary, HISTOGRAM_PAUSE);
		longest_observe(&target->longest_ttsp, &record->summary, HISTOGRAM_TTSP);
	}
}

static void add_row(struct scrape *scrape, enum family_id family, const char *labels,
		    const char *own_labels, uint64_t value)
{
	struct row row = { labels, g_string_chunk_insert_const(scrape->text, own_labels), value,
			   NULL };

	g_array_append_val(scrape->rows[family], row);
}

static void add_value(struct scrape *scrape, enum family_id family, const char *labels,
		      const char *name, uint64_t value)
{
	g_autoptr(GString) own = g_string_new(NULL);

	exposition_add_label(own, families[family].label, name);
	add_row(scrape, family, labels, own->str, value);
}

static void add_if_known(struct scrape *scrape, enum family_id family, const char *labels,
			 const char *name, struct maybe value)
{
	if (value.known)
		add_value(scrape, family, labels, name, value.value);
}

static void row_clear(gpointer row)
{
	g_free(((struct row *)row)->counts);
}

struct scrape *scrape_new(const struct metrics *metrics, const struct exporter_state *state)
{
	struct scrape *scrape = g_new0(struct scrape, 1);
	g_autoptr(GString) text = g_string_new(NULL);

	scrape->text = g_string_chunk_new(4096);
	for (int family = 0; family < FAMILY_COUNT; family++) {
		scrape->rows[family] = g_array_new(FALSE, FALSE, sizeof(struct row));
		g_array_set_clear_func(scrape->rows[family], row_clear);
	}
	exposition_name_bounds(&scrape->bounds);
	g_string_printf(text, "pid=\"%d\"", getpid());

	const char *labels = g_string_chunk_insert(scrape->text, text->str);

	add_value(scrape, TARGETS, labels, NULL, g_hash_table_size(metrics->targets));
	add_value(scrape, UNTRACED, labels, NULL, state->untraced);
	add_value(scrape, MISSED, labels, "with_runtime", state->missed.with_runtime);
	add_value(scrape, MISSED, labels, "unexamined", state->missed.unexamined);
	add_value(scrape, PROCESS_EVENTS_LOST, labels, NULL, state->missed.lost_events);
	add_value(scrape, LOG_LOST, labels, NULL, state->log_lost);
	add_value(scrape, LOG_FAILING, labels, NULL, state->log_failing);
	return scrape;
}

static void add_level(GString *labels, const struct histogram *histogram)
{
	if (histogram->level.known)
		g_string_append_printf(labels, ",level=\"%" PRIu64 "\",concurrent=\"%s\"",
				       histogram->level.value,
				       histogram->concurrent ? "true" : "false");
}

static const char *own_labels_of(struct scrape *scrape, struct known_target *target,
				 enum histogram_kind kind, const struct histogram *histogram)
{
	g_autoptr(GString) own = g_string_new(NULL);
	GHashTable *names = target->names[kind];

	exposition_add_label(own, families[kind].label, histogram->label);
	add_level(own, histogram);
	if (g_hash_table_size(names) < families[kind].most_names) {
		g_hash_table_add(names, g_strdup(own->str));
	} else if (!g_hash_table_contains(names, own->str)) {
		g_string_truncate(own, 0);
		exposition_add_label(own, families[kind].label, "other");
		/* Top-level phases stay apart from their parts, so that they still add up. */
		if (!histogram->level.value)
			add_level(own, histogram);
	}
	return g_string_chunk_insert_const(scrape->text, own->str);
}

/* One target's rows are adjacent, and equal texts are one pointer. */
static struct row *histogram_row(GArray *rows, const char *labels, const char *own_labels)
{
	for (guint i = rows->len; i-- > 0 && g_array_index(rows, struct row, i).labels == labels;)
		if (g_array_index(rows, struct row, i).own_labels == own_labels)
			return &g_array_index(rows, struct row, i);

	struct row row = { labels, own_labels, 0, g_new0(uint64_t, EDGE_COUNT + 1) };

	g_array_append_val(rows, row);
	return &g_array_index(rows, struct row, rows->len - 1);
}

static void add_histograms(struct scrape *scrape, struct known_target *target, const char *labels,
			   const struct summary *summary)
{
	uint64_t pauses = 0;

	for (size_t i = 0; i < summary->histograms.count; i++) {
		const struct histogram *histogram = &summary->histograms.items[i];

		for (int kind = HISTOGRAM_PAUSE; kind < HISTOGRAM_KIND_END; kind++) {
			if (!families[kind].name || !histogram_is(histogram, kind))
				continue;

			const char *own = own_labels_of(scrape, target, kind, histogram);

			exposition_add_histogram(histogram_row(scrape->rows[kind], labels, own),
						 histogram);
		}
		if (histogram_is(histogram, HISTOGRAM_PAUSE))
			pauses += histogram->count.value;
	}
	add_value(scrape, PAUSES, labels, NULL, pauses);
	add_value(scrape, STOPPED, labels, NULL,
		  summary->stopped_ns.value - summary->current_pause_ns.value);
	if (!unseen_may_be_paused(summary))
		add_value(scrape, CURRENT_PAUSE, labels, NULL, summary->current_pause_ns.value);
	add_value(scrape, LONGEST_PAUSE, labels, NULL, longest_scrape_ns(&target->longest_pause));
	if (target->longest_ttsp.bucket_count)
		add_value(scrape, LONGEST_TTSP, labels, NULL,
			  longest_scrape_ns(&target->longest_ttsp));
	add_if_known(scrape, STALLED, labels, NULL, summary->stalled_ns);
}

static void add_figures(struct scrape *scrape, const char *labels, const struct maybe *figures)
{
	for (unsigned int field = 0; field < GCTRACE_EVACUATION_FIELD_COUNT; field++) {
		struct words name = words_of(gctranslate_evacuation_field, known(field));
		enum family_id family = strstr(name.text, "regions")   ? EVACUATED_REGIONS
					: strstr(name.text, "objects") ? EVACUATED_OBJECTS
								       : EVACUATED_BYTES;

		add_if_known(scrape, family, labels, name.text, figures[FIGURE_EVACUATION + field]);
	}
	add_if_known(scrape, ALLOCATED, labels, NULL, figures[FIGURE_ALLOCATED_BYTES]);
	add_if_known(scrape, ALLOCATION_TIME, labels, NULL, figures[FIGURE_ALLOCATION_NS]);
	add_if_known(scrape, PROMOTED, labels, NULL, figures[FIGURE_PROMOTED_BYTES]);
}

static void add_heap(struct scrape *scrape, const struct known_target *target, const char *labels,
		     const struct summary *summary)
{
	const struct maybe *figures = summary->figures;

	add_if_known(scrape, HEAP_AFTER, labels, NULL, figures[FIGURE_HEAP_AFTER]);
	add_if_known(scrape, HEAP_LIVE, labels, NULL, figures[FIGURE_LIVE_BYTES]);
	add_if_known(scrape, HEAP_MAX, labels, NULL,
		     figures[FIGURE_HEAP_AFTER].known ? figures[FIGURE_HEAP_MAX_BYTES]
						      : target->heap_max_bytes);
	for (size_t i = 0; i < summary->pools.count; i++)
		add_if_known(scrape, POOL_AFTER, labels, summary->pools.items[i].name,
			     summary->pools.items[i].after);
}

static void add_counts(struct scrape *scrape, enum family_id family, const char *labels,
		       const struct summary *summary, enum count_table table)
{
	for (size_t i = 0; i < summary->counts[table].count; i++) {
		const struct count_row *row = &summary->counts[table].items[i];
		g_autoptr(GString) own = g_string_new(NULL);

		exposition_add_label(own, families[family].label, row->kind);
		exposition_add_label(own, "cause", row->cause);
		add_row(scrape, family, labels, own->str, row->count.value);
	}
}

static void add_findings(struct scrape *scrape, const char *labels, const struct summary *summary)
{
	for (size_t i = 0; i < summary->findings.count; i++) {
		const struct finding *finding = &summary->findings.items[i];

		if (finding->has_passed)
			continue;

		g_autoptr(GString) own = g_string_new(NULL);

		exposition_add_label(own, families[FINDING].label, finding->id);
		exposition_add_label(own, "severity", finding->severity);
		add_row(scrape, FINDING, labels, own->str, 1);
	}
}

void scrape_add(struct scrape *scrape, struct metrics *metrics, const struct record *record)
{
	const struct summary *summary = &record->summary;
	struct known_target *target =
		g_hash_table_lookup(metrics->targets, GSIZE_TO_POINTER(record->target.value));
	const char *labels = g_string_chunk_insert(scrape->text, target->labels);
	g_autofree gpointer *features = g_hash_table_get_keys_as_array(target->unavailable, NULL);

	add_value(scrape, INFO, labels, target->version, 1);
	for (gpointer *feature = features; *feature; feature++)
		add_value(scrape, UNAVAILABLE, labels, *feature, 1);
	add_value(scrape, DETACHED, labels, NULL, summary->dropped_probes);
	add_findings(scrape, labels, summary);
	add_histograms(scrape, target, labels, summary);
	add_figures(scrape, labels, summary->figures);
	add_heap(scrape, target, labels, summary);
	add_counts(scrape, COLLECTIONS, labels, summary, COUNT_COLLECTIONS);
	add_counts(scrape, FAILURES, labels, summary, COUNT_FAILURES);
	/* Zeroes too, since increase() cannot see a series' first value. */
	for (unsigned int cause = 0; target->explained && cause < GCTRACE_DELAY_COUNT; cause++)
		add_value(scrape, CAUSE, labels, words_of(gctranslate_delay, known(cause)).text,
			  summary->why.ns[cause].value);
	for (unsigned int loss = 0; loss < LOSS_COUNT; loss++)
		add_value(scrape, LOST, labels, words_of(loss_key, known(loss)).text,
			  summary->lost_by[loss].value);
}

bool scrape_next(struct scrape *scrape, GString *out)
{
	while (scrape->next_family < FAMILY_COUNT &&
	       scrape->next_row == scrape->rows[scrape->next_family]->len) {
		scrape->next_family++;
		scrape->next_row = 0;
	}
	if (scrape->next_family == FAMILY_COUNT)
		return false;

	const struct family *family = &families[scrape->next_family];
	const struct row *row =
		&g_array_index(scrape->rows[scrape->next_family], struct row, scrape->next_row);

	if (!scrape->next_row++)
		exposition_write_head(family, row, out);
	exposition_write_row(&scrape->bounds, family, row, out);
	return true;
}

void scrape_free(struct scrape *scrape)
{
	for (int family = 0; family < FAMILY_COUNT; family++)
		g_array_unref(scrape->rows[family]);
	g_string_chunk_free(scrape->text);
	g_free(scrape);
}
