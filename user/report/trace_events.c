/*
 * Slices on one track must nest. Pauses of one domain do, and so do the collections in them.
 * Cycles, stalls and compilations overlap freely, so they are async events, which a viewer stacks.
 * Async events with one id nest, so a cycle's phases have the cycle's.
 */
#include "report/trace_events.h"

#include "base/clock.h"
#include "base/printable.h"
#include "output/json.h"
#include "output/schema.h"
#include "report/phase_edges.h"

#include <inttypes.h>

/* Beyond this, tracks are given up and made again under new numbers. */
#define MAX_TRACKS 65536
/* Above any real thread id, so that a viewer takes no track for a process's main thread. */
#define FIRST_TRACK 10000000

struct trace_events {
	struct output output;
	FILE *file;
	GString *line;
	GHashTable *tracks;
	uint64_t last_track;
	uint64_t last_id;
	bool begun;
};

static void begin_event(struct trace_events *trace, const struct record *record, char phase,
			const char *name)
{
	g_autofree char *safe = printable(name ? name : record_schemas[record->type].type);

	g_string_printf(trace->line,
			"%s\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%" PRIu64 ",\"name\":",
			trace->begun ? "," : "", phase, record_schemas[record->type].type,
			record->pid.value);
	json_append(json_text(safe), trace->line);
	trace->begun = true;
}

static void add_number(struct trace_events *trace, const char *key, uint64_t value)
{
	g_string_append_printf(trace->line, ",\"%s\":%" PRIu64, key, value);
}

/* Printed from the integer, since a double would lose the nanoseconds. */
static void add_microseconds(struct trace_events *trace, const char *key, uint64_t ns)
{
	g_string_append_printf(trace->line, ",\"%s\":%" PRIu64 ".%03u", key,
			       (uint64_t)(ns / NS_PER_US), (unsigned int)(ns % NS_PER_US));
}

/* Releases `args`, which may be NULL. */
static void end_event(struct trace_events *trace, json_object *args)
{
	if (args) {
		g_string_append(trace->line, ",\"args\":");
		json_append(args, trace->line);
	}
	g_string_append_c(trace->line, '}');
	fwrite(trace->line->str, 1, trace->line->len, trace->file);
}

static char *name_in_domain(const char *name, struct maybe domain)
{
	return domain.known ? g_strdup_printf("%s (domain %" PRIu64 ")", name, domain.value)
			    : g_strdup(name);
}

static uint64_t track_of(struct trace_events *trace, const struct record *record, const char *what,
			 struct maybe domain)
{
	g_autofree char *name = name_in_domain(what, domain);
	g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", record->pid.value,
					       record->target.value, name);
	uint64_t track = GPOINTER_TO_SIZE(g_hash_table_lookup(trace->tracks, key));

	if (track)
		return track;
	if (g_hash_table_size(trace->tracks) == MAX_TRACKS)
		g_hash_table_remove_all(trace->tracks);
	track = ++trace->last_track;
	g_hash_table_insert(trace->tracks, g_steal_pointer(&key), GSIZE_TO_POINTER(track));
	begin_event(trace, record, 'M', "thread_name");
	add_number(trace, "tid", track);
	end_event(trace, JSON_OBJECT({ "name", json_text(name) }));
	return track;
}

/* With no duration, a mark. Here and below, `offset_ns` counts from the record's time. */
static void slice(struct trace_events *trace, const struct record *record, uint64_t track,
		  const char *name, uint64_t offset_ns, struct maybe duration_ns, json_object *args)
{
	begin_event(trace, record, duration_ns.known ? 'X' : 'i', name);
	add_number(trace, "tid", track);
	add_microseconds(trace, "ts", record->time_ns.value + offset_ns);
	if (duration_ns.known)
		add_microseconds(trace, "dur", duration_ns.value);
	end_event(trace, args);
}

static void mark(struct trace_events *trace, const struct record *record, const char *track,
		 const char *name)
{
	slice(trace, record, track_of(trace, record, track, (struct maybe){ 0 }), name, 0,
	      (struct maybe){ 0 }, json_body(record));
}

/* The begin or end of the latest async slice, or of one inside it. */
static void async_edge(struct trace_events *trace, const struct record *record, const char *name,
		       bool is_end, uint64_t offset_ns, json_object *args)
{
	begin_event(trace, record, is_end ? 'e' : 'b', name);
	add_number(trace, "tid", record->pid.value);
	g_string_append_printf(trace->line, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}",
			       trace->last_id);
	add_microseconds(trace, "ts", record->time_ns.value + offset_ns);
	end_event(trace, args);
}

/* `inside` is an array of struct phase_edge, or NULL. */
static void overlapping(struct trace_events *trace, const struct record *record, const char *name,
			struct maybe duration_ns, const GArray *inside)
{
	trace->last_id++;
	async_edge(trace, record, name, false, 0, json_body(record));
	for (guint i = 0; inside && i < inside->len; i++) {
		const struct phase_edge *edge = &g_array_index(inside, struct phase_edge, i);

		async_edge(trace, record, edge->phase->name, edge->is_end, edge->offset_ns, NULL);
	}
	async_edge(trace, record, name, true, duration_ns.value, NULL);
}

static void write_attach(struct trace_events *trace, const struct record *record)
{
	const struct description *about = &record->description;
	const char *name = about->command ? about->command : about->runtime;

	begin_event(trace, record, 'M', "process_name");
	end_event(trace, JSON_OBJECT({ "name", json_text(name) }));
}

static void write_pause(struct trace_events *trace, const struct record *record)
{
	const struct pause *pause = &record->pause;
	uint64_t track = track_of(trace, record, "Pauses", pause->domain);

	slice(trace, record, track, pause->operation, 0, pause->duration_ns, json_body(record));
	if (pause->ttsp_ns.value && pause->ttsp_ns.value <= pause->duration_ns.value)
		slice(trace, record, track, "time to safepoint", 0, pause->ttsp_ns, NULL);
}

static void counter(struct trace_events *trace, const struct record *record, const char *name,
		    struct maybe bytes, uint64_t offset_ns)
{
	if (!bytes.known)
		return;
	begin_event(trace, record, 'C', name);
	add_microseconds(trace, "ts", record->time_ns.value + offset_ns);
	end_event(trace, JSON_OBJECT({ "bytes", json_count(bytes.value) }));
}

static void write_sizes(struct trace_events *trace, const struct record *record)
{
	const struct collection *collection = &record->collection;
	g_autofree char *live_set = name_in_domain("Live set", collection->domain);
	uint64_t end_ns = collection->duration_ns.value;

	counter(trace, record, "Heap", collection->figures[FIGURE_HEAP_BEFORE], 0);
	counter(trace, record, "Heap", collection->figures[FIGURE_HEAP_AFTER], end_ns);
	counter(trace, record, live_set, collection->figures[FIGURE_LIVE_BYTES], end_ns);
	for (size_t i = 0; i < collection->pools.count; i++) {
		const struct memory_pool *pool = &collection->pools.items[i];
		g_autofree char *name = g_strconcat("Pool ", pool->name, NULL);

		counter(trace, record, name, pool->before, 0);
		counter(trace, record, name, pool->after, end_ns);
	}
}

/* A collection that is not concurrent, and so overlaps no other of its domain. */
static void write_on_track(struct trace_events *trace, const struct record *record,
			   const char *name, const GArray *edges)
{
	uint64_t track = track_of(trace, record, "Collections", record->collection.domain);

	slice(trace, record, track, name, 0, record->collection.duration_ns, json_body(record));
	for (guint i = 0; i < edges->len; i++) {
		const struct phase_edge *edge = &g_array_index(edges, struct phase_edge, i);

		if (!edge->is_end)
			slice(trace, record, track, edge->phase->name, edge->offset_ns,
			      edge->phase->duration_ns, NULL);
	}
}

static void write_collection(struct trace_events *trace, const struct record *record)
{
	const struct collection *collection = &record->collection;
	const char *kind = collection->kind ? collection->kind : "GC";
	g_autofree char *name = collection->cause
					? g_strdup_printf("%s (%s)", kind, collection->cause)
					: g_strdup(kind);
	g_autoptr(GArray) edges = phase_edges(collection);

	if (collection->concurrent)
		overlapping(trace, record, name, collection->duration_ns, edges);
	else
		write_on_track(trace, record, name, edges);
	if (collection->duration_ns.known)
		write_sizes(trace, record);
}

static void trace_write(struct output *output, const struct record *record)
{
	struct trace_events *trace = (struct trace_events *)output;

	switch (record->type) {
	case RECORD_ATTACH:
		write_attach(trace, record);
		break;
	case RECORD_PAUSE:
		write_pause(trace, record);
		break;
	case RECORD_COLLECTION:
		write_collection(trace, record);
		break;
	case RECORD_STALL:
		overlapping(trace, record, record->stall.kind, record->stall.duration_ns, NULL);
		break;
	case RECORD_COMPILE:
		overlapping(trace, record, "Compile", record->compile.duration_ns, NULL);
		break;
	case RECORD_OPEN_PAUSE:
		mark(trace, record, "Open for a second", record->pause.operation);
		break;
	case RECORD_STATUS:
		mark(trace, record, "Concurrent status", record->status.to);
		break;
	case RECORD_JVMTI:
		mark(trace, record, "JVMTI", record->jvmti.event);
		break;
	case RECORD_SUMMARY:
		break;
	default:
		mark(trace, record, "Other", NULL);
	}
}

static bool trace_flush(struct output *output)
{
	return fflush(((struct trace_events *)output)->file) == 0;
}

static int trace_close(struct output *output)
{
	struct trace_events *trace = (struct trace_events *)output;

	fputs("\n]}\n", trace->file);
	g_string_free(trace->line, TRUE);
	g_hash_table_unref(trace->tracks);
	g_free(trace);
	return 0;
}

struct output *trace_events_new(FILE *file)
{
	struct trace_events *trace = g_new0(struct trace_events, 1);

	trace->output = (struct output){ trace_write, trace_flush, trace_close };
	trace->file = file;
	trace->line = g_string_new(NULL);
	trace->tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	trace->last_track = FIRST_TRACK;
	fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", file);
	return &trace->output;
}
