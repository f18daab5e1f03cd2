/*
 * Slices on one track must nest. Pauses of one domain do, and so do the collections in them.
 * Cycles, stalls and compilations overlap freely, so they are async events, which a viewer stacks.
 * A log has the lengths of phases and not their starts, so they are arguments and not slices.
 */
#include "report/trace_events.h"

#include "base/clock.h"
#include "base/printable.h"
#include "output/json.h"
#include "output/schema.h"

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

static uint64_t track_of(struct trace_events *trace, const struct record *record, const char *what,
			 struct maybe domain)
{
	g_autoptr(GString) name = g_string_new(what);

	if (domain.known)
		g_string_append_printf(name, " (domain %" PRIu64 ")", domain.value);

	g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", record->pid.value,
					       record->target.value, name->str);
	uint64_t track = GPOINTER_TO_SIZE(g_hash_table_lookup(trace->tracks, key));

	if (track)
		return track;
	if (g_hash_table_size(trace->tracks) == MAX_TRACKS)
		g_hash_table_remove_all(trace->tracks);
	track = ++trace->last_track;
	g_hash_table_insert(trace->tracks, g_steal_pointer(&key), GSIZE_TO_POINTER(track));
	begin_event(trace, record, 'M', "thread_name");
	add_number(trace, "tid", track);
	end_event(trace, JSON_OBJECT({ "name", json_text(name->str) }));
	return track;
}

/* With no duration, a mark. */
static void slice(struct trace_events *trace, const struct record *record, uint64_t track,
		  const char *name, struct maybe duration_ns, json_object *args)
{
	begin_event(trace, record, duration_ns.known ? 'X' : 'i', name);
	add_number(trace, "tid", track);
	add_microseconds(trace, "ts", record->time_ns.value);
	if (duration_ns.known)
		add_microseconds(trace, "dur", duration_ns.value);
	end_event(trace, args);
}

static void mark(struct trace_events *trace, const struct record *record, const char *track,
		 const char *name)
{
	slice(trace, record, track_of(trace, record, track, (struct maybe){ 0 }), name,
	      (struct maybe){ 0 }, json_body(record));
}

static void overlapping(struct trace_events *trace, const struct record *record, const char *name,
			struct maybe duration_ns)
{
	trace->last_id++;
	for (int end = 0; end <= 1; end++) {
		begin_event(trace, record, end ? 'e' : 'b', name);
		add_number(trace, "tid", record->pid.value);
		g_string_append_printf(trace->line, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}",
				       trace->last_id);
		add_microseconds(trace, "ts",
				 record->time_ns.value + (end ? duration_ns.value : 0));
		end_event(trace, end ? NULL : json_body(record));
	}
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

	slice(trace, record, track, pause->operation, pause->duration_ns, json_body(record));
	if (pause->ttsp_ns.value && pause->ttsp_ns.value <= pause->duration_ns.value)
		slice(trace, record, track, "time to safepoint", pause->ttsp_ns, NULL);
}

static void heap_counter(struct trace_events *trace, const struct record *record,
			 enum figure figure, uint64_t after_ns)
{
	struct maybe bytes = record->collection.figures[figure];

	if (!bytes.known)
		return;
	begin_event(trace, record, 'C', "Heap");
	add_microseconds(trace, "ts", record->time_ns.value + after_ns);
	end_event(trace, JSON_OBJECT({ "bytes", json_count(bytes.value) }));
}

static void write_collection(struct trace_events *trace, const struct record *record)
{
	const struct collection *collection = &record->collection;
	const char *kind = collection->kind ? collection->kind : "GC";
	g_autofree char *name = collection->cause
					? g_strdup_printf("%s (%s)", kind, collection->cause)
					: g_strdup(kind);

	if (collection->concurrent)
		overlapping(trace, record, name, collection->duration_ns);
	else
		slice(trace, record, track_of(trace, record, "Collections", collection->domain),
		      name, collection->duration_ns, json_body(record));
	if (!collection->duration_ns.known)
		return;
	heap_counter(trace, record, FIGURE_HEAP_BEFORE, 0);
	heap_counter(trace, record, FIGURE_HEAP_AFTER, collection->duration_ns.value);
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
		overlapping(trace, record, record->stall.kind, record->stall.duration_ns);
		break;
	case RECORD_COMPILE:
		overlapping(trace, record, "Compile", record->compile.duration_ns);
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
