#include "output/text/row.h"

#include "base/clock.h"
#include "output/text/wrap.h"

#include <inttypes.h>
#include <string.h>

#define NOTABLE_NS (50 * NS_PER_MS)
#define ALARMING_NS (500 * NS_PER_MS)

/* Each of these includes the gap on its left. */
#define TIME_WIDTH 12
#define PID_WIDTH 8
#define GC_WIDTH 7
#define DURATION_WIDTH 7
#define HEAP_WIDTH 13

#define GAP 2
#define EVENT_MIN_WIDTH 8
#define EVENT_USUAL_WIDTH 27 /* "Young (G1 Evacuation Pause)" */
#define EVENT_MAX_WIDTH 34
#define WHY_MIN_WIDTH 24   /* "waiting for a CPU 1.13ms" */
#define WHY_USUAL_WIDTH 42 /* with "running 3.58ms, " before it */
#define GC_IDS_MAX_WIDTH 13
#define MAX_LINES_IN_COLUMN 4

struct layout {
	bool has_all_columns; /* or else the TTSP and the heap go below */
	int event_start;
	int event_end;
};

/* The text of a row's columns. A column that is NULL is empty. */
struct cells {
	const char *time;
	const char *pid;
	const char *gc_ids;
	const char *event;
	const char *stopped;
	enum colour stopped_colour;
	const char *ttsp;
	const char *heap;
};

static struct layout layout_of(const struct writer *writer)
{
	int start = TIME_WIDTH + (writer->style->pids ? PID_WIDTH : 0) + GC_WIDTH + 1;
	int narrow_room = line_width(writer) - start - DURATION_WIDTH - GAP;
	int room = narrow_room - DURATION_WIDTH - HEAP_WIDTH;
	bool has_all_columns = room >= EVENT_USUAL_WIDTH + WHY_MIN_WIDTH;
	int event_width = has_all_columns ? MAX(room - WHY_USUAL_WIDTH, EVENT_USUAL_WIDTH)
					  : MAX(narrow_room - WHY_MIN_WIDTH, EVENT_MIN_WIDTH);

	return (struct layout){ has_all_columns, start, start + MIN(event_width, EVENT_MAX_WIDTH) };
}

static int why_start(const struct layout *layout)
{
	return layout->event_end + DURATION_WIDTH + GAP +
	       (layout->has_all_columns ? DURATION_WIDTH + HEAP_WIDTH : 0);
}

static void put_ending_at(const struct writer *writer, const char *text, int end)
{
	if (!text || !*text)
		return;
	pad_to(writer, end - columns_of(text), 1);
	put(writer, "%s", text);
}

/* Up to WHY. A cell that is too wide pushes the others only as far as their padding runs out. */
static void put_cells(const struct writer *writer, const struct layout *layout,
		      const struct cells *cells)
{
	int stopped_end = layout->event_end + DURATION_WIDTH;

	put(writer, "%s", cells->time);
	if (writer->style->pids)
		put_ending_at(writer, cells->pid, TIME_WIDTH + PID_WIDTH);
	put_ending_at(writer, cells->gc_ids, layout->event_start - 1);
	put(writer, " %s", cells->event);
	if (cells->stopped_colour)
		set_colour(writer, cells->stopped_colour);
	put_ending_at(writer, cells->stopped, stopped_end);
	if (cells->stopped_colour)
		set_colour(writer, COLOUR_PLAIN);
	if (layout->has_all_columns)
		put_ending_at(writer, cells->ttsp, stopped_end + DURATION_WIDTH);
	if (layout->has_all_columns && cells->heap) {
		pad_to(writer, stopped_end + DURATION_WIDTH + GAP, GAP);
		put(writer, "%s", cells->heap);
	}
	pad_to(writer, why_start(layout), GAP);
}

void put_column_heads(const struct writer *writer)
{
	static const struct cells heads = { .time = "TIME",
					    .pid = "PID",
					    .gc_ids = "GC#",
					    .event = "EVENT",
					    .stopped = "STOPPED",
					    .ttsp = "TTSP",
					    .heap = "HEAP" };
	const struct layout layout = layout_of(writer);

	set_colour(writer, COLOUR_DIM);
	put_cells(writer, &layout, &heads);
	put(writer, "WHY");
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
}

static char *time_of(const struct record *record)
{
	time_t seconds = (time_t)(record->time_ns.value / NS_PER_S);
	struct tm local;

	localtime_r(&seconds, &local);
	return g_strdup_printf("%02d:%02d:%02d.%03d", local.tm_hour, local.tm_min, local.tm_sec,
			       (int)(record->time_ns.value % NS_PER_S / NS_PER_MS));
}

static char *event_of(const struct writer *writer, const struct row *row)
{
	const struct writer event = { writer->style, g_string_new(NULL) };

	if (writer->style->runtime)
		put(&event, "%s: ", writer->style->runtime);
	if (row->domain.known)
		put(&event, "[%" PRIu64 "] ", row->domain.value);
	put(&event, "%s", row->event ?: "");
	return g_string_free(event.out, FALSE);
}

static char *heap_of(const struct row *row)
{
	if (!row->first || !row->last->figures[FIGURE_HEAP_AFTER].known)
		return NULL;
	return g_strdup_printf("%s>%s", SIZE(row->first->figures[FIGURE_HEAP_BEFORE]),
			       SIZE(row->last->figures[FIGURE_HEAP_AFTER]));
}

static enum colour colour_of(struct maybe stopped_ns)
{
	if (stopped_ns.value >= ALARMING_NS)
		return COLOUR_RED;
	return stopped_ns.value >= NOTABLE_NS ? COLOUR_YELLOW : COLOUR_PLAIN;
}

/*
 * As much of an event as fits. It is divided before a bracket, and the rest goes below. If that is
 * not enough it is cut, and goes below whole.
 */
static char *shortened(const char *event, int columns, const struct writer *below)
{
	size_t fitting = bytes_within(event, columns);

	if (!event[fitting])
		return g_strdup(event);

	const char *bracket = g_strrstr_len(event, (gssize)fitting + 2, " (");

	put(below, "%s", bracket ? bracket + 1 : event);
	return bracket ? g_strndup(event, (size_t)(bracket - event)) : text_fit(event, columns);
}

static void put_below(const struct writer *below, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	put(below, "%s", below->out->len ? ", " : "");
	put_phrase(below, "%s %s", name, value);
}

/* Leaves `kept` columns of the line for WHY. What has to go for that is put `below`. */
static void put_fitting_cells(const struct writer *writer, struct cells cells, int kept,
			      const struct writer *below)
{
	struct layout layout = layout_of(writer);
	const char *gc_ids = cells.gc_ids;

	if (layout.has_all_columns) {
		put_cells(writer, &layout, &cells);
		if (line_column(writer) + kept <= line_width(writer))
			return;
		g_free(take_line(writer));
	}

	int lacking = why_start(&layout) + kept - line_width(writer);

	layout.event_end -=
		CLAMP(lacking, 0, layout.event_end - layout.event_start - EVENT_MIN_WIDTH);
	if (columns_of(gc_ids) > GC_IDS_MAX_WIDTH)
		cells.gc_ids = "...";

	int start = layout.event_start + MAX(columns_of(cells.gc_ids) + 1 - GC_WIDTH, 0);
	g_autofree char *event = shortened(cells.event, layout.event_end - start, below);

	cells.event = event;
	put_cells(writer, &layout, &cells);
	if (cells.gc_ids != gc_ids)
		put_below(below, "GC#", gc_ids);
	if (!layout.has_all_columns) {
		put_below(below, "heap", cells.heap);
		put_below(below, "TTSP", cells.ttsp);
	}
}

static void put_lines(const struct writer *writer, const GPtrArray *lines, guint from, int indent)
{
	for (guint i = from; i < lines->len; i++) {
		pad_to(writer, indent, 0);
		g_string_append(writer->out, lines->pdata[i]);
		end_line(writer);
	}
}

/* The rest of WHY under its own column, with `below` on its left. */
static void put_side_by_side(const struct writer *writer, const GPtrArray *why, int column,
			     const char *below)
{
	int room = column - GAP - DETAIL_COLUMN;
	g_autoptr(GPtrArray) left = wrap(below, room, room);
	guint line = 0;

	for (; line + 1 < why->len; line++) {
		put(writer, DETAIL_INDENT);
		g_string_append(writer->out, line < left->len ? left->pdata[line] : "");
		pad_to(writer, column, GAP);
		g_string_append(writer->out, why->pdata[line + 1]);
		end_line(writer);
	}
	put_lines(writer, left, line, DETAIL_COLUMN);
}

/* A long WHY, such as one with a pod's cgroup, is given whole lines in place of many short ones. */
static void put_why_and_below(const struct writer *writer, const char *why, const char *below)
{
	int column = line_column(writer), room = line_width(writer) - column;
	int indent = indent_within(writer, DETAIL_COLUMN), whole = line_width(writer) - indent;
	g_autoptr(GPtrArray) narrow = wrap(why, room, room);
	bool stays_in_column = narrow->len > 1 && narrow->len <= MAX_LINES_IN_COLUMN &&
			       widest_word(why) <= room &&
			       widest_word(below) <= column - GAP - DETAIL_COLUMN;
	g_autoptr(GPtrArray) lines =
		stays_in_column ? g_ptr_array_ref(narrow) : wrap(why, room, whole);

	g_string_append(writer->out, lines->pdata[0]);
	end_wrapped(writer, indent);
	if (stays_in_column) {
		put_side_by_side(writer, lines, column, below);
		return;
	}
	put_lines(writer, lines, 1, indent);
	if (!*below)
		return;
	pad_to(writer, indent, 0);
	g_string_append(writer->out, below);
	end_wrapped(writer, indent);
}

/* The bytes of a pause's first cause and its time, without the comma that may follow. */
static int first_cause_length(const struct record *record, const char *why)
{
	bool is_pause = record->type == RECORD_PAUSE || record->type == RECORD_OPEN_PAUSE;

	return is_pause ? (int)strcspn(why, " ,;") : 0;
}

void end_row(const struct writer *writer, const struct record *record, const struct row *row)
{
	g_autofree char *why = take_line(writer);
	g_autofree char *time = time_of(record);
	g_autofree char *pid = g_strdup_printf("%" PRIu64, record->pid.value);
	g_autofree char *event = event_of(writer, row);
	g_autofree char *heap = heap_of(row);
	g_autoptr(GString) below = g_string_new(NULL);
	const struct words stopped = words_of(gctranslate_time_span, row->stopped_ns);
	const struct words ttsp = words_of(gctranslate_time_span, row->ttsp_ns);
	const struct cells cells = { .time = time,
				     .pid = pid,
				     .gc_ids = row->gc_ids ?: "-",
				     .event = event,
				     .stopped = stopped.text,
				     .stopped_colour = colour_of(row->stopped_ns),
				     .ttsp = ttsp.text,
				     .heap = heap };
	int cause = first_cause_length(record, why);
	int kept = cause ?: MIN(columns_of(why), WHY_MIN_WIDTH);

	put_fitting_cells(writer, cells, kept, &(struct writer){ writer->style, below });

	int room = line_width(writer) - line_column(writer);

	/* A comma that has no room would take the cause with it to the next line. */
	if (cause && cause == room && why[cause])
		why[cause] = ' ';
	/* The window is too narrow for columns. */
	if (room < kept) {
		end_wrapped(writer, DETAIL_COLUMN);
		pad_to(writer, indent_within(writer, DETAIL_COLUMN), 0);
	}
	put_why_and_below(writer, why, below->str);
}
