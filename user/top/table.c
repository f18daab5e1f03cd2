#include "top/table.h"

#include "top/frame.h"
#include "top/state.h"

#include <string.h>

#define GAP 1
/* "PAUSED 1.20s; CRIT heap_full" */
#define FINDING_LEAST_WIDTH 29
/* Most titles fit in this. */
#define FINDING_USUAL_WIDTH 56
#define COMMAND_USUAL_WIDTH 12
#define COMMAND_MOST_WIDTH 40
#define RUNTIME_MOST_WIDTH 20

static int widest(enum column column, const GPtrArray *entries, const struct showing *showing)
{
	int width = column_kinds[column].width;

	for (guint i = 0; i < entries->len; i++) {
		g_autofree char *text = column_text(column, entries->pdata[i], showing, 0);

		width = MAX(width, text_width(text));
	}
	return width;
}

/* Sets where the columns of a line start, and returns where the last ends. */
static int line_up(struct table *table, int line)
{
	int end = line ? table->places[COLUMN_PID].width : -GAP;

	for (struct place *place = table->places; place < table->places + COLUMN_COUNT; place++) {
		if (place->line != line || !place->width)
			continue;
		place->start = end + GAP;
		end = place->start + place->width;
	}
	return end;
}

static void widen(struct place *place, int up_to, int *room)
{
	int more = CLAMP(up_to - place->width, 0, MAX(*room, 0));

	place->width += more;
	*room -= more;
}

static void fill_one_line(struct table *table, int room, int command_width, int runtime_width)
{
	struct place *places = table->places;

	widen(&places[COLUMN_COMMAND], MIN(command_width, COMMAND_USUAL_WIDTH), &room);
	widen(&places[COLUMN_FINDING], FINDING_USUAL_WIDTH, &room);
	widen(&places[COLUMN_COMMAND], command_width, &room);
	if (room >= runtime_width + GAP) {
		places[COLUMN_RUNTIME].width = runtime_width;
		room -= runtime_width + GAP;
	}
	places[COLUMN_FINDING].width += room;
}

static void fill_two_lines(struct table *table, int width, int command_width)
{
	static const enum column first_to_go[] = { COLUMN_TREND, COLUMN_ALLOCATION, COLUMN_P99,
						   COLUMN_LIVE,	 COLUMN_STALLED,    COLUMN_MAX };
	struct place *places = table->places;

	table->lines = 2;
	places[COLUMN_CONTAINER].line = places[COLUMN_FINDING].line = 1;
	for (size_t i = 0; i < G_N_ELEMENTS(first_to_go) && line_up(table, 0) > width; i++)
		places[first_to_go[i]].width = 0;

	int room = width - line_up(table, 0);

	widen(&places[COLUMN_COMMAND], MAX(command_width, places[COLUMN_CONTAINER].width), &room);
	if (line_up(table, 1) > width)
		places[COLUMN_CONTAINER].width = 0;
	room = width - line_up(table, 1);
	places[COLUMN_FINDING].width = MAX(FINDING_LEAST_WIDTH + room, 1);
}

struct table table_lay_out(const GPtrArray *entries, const struct showing *showing, int width)
{
	struct table table = { showing, .lines = 1 };
	struct place *places = table.places;
	int command_width = widest(COLUMN_COMMAND, entries, showing);
	int runtime_width = widest(COLUMN_RUNTIME, entries, showing);

	command_width = MIN(command_width, COMMAND_MOST_WIDTH);
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		places[column].width = column_kinds[column].width;
	places[COLUMN_PID].width = widest(COLUMN_PID, entries, showing);
	places[COLUMN_CONTAINER].width = widest(COLUMN_CONTAINER, entries, showing);
	places[COLUMN_RUNTIME].width = 0;
	places[COLUMN_FINDING].width = FINDING_LEAST_WIDTH;

	int room = width - line_up(&table, 0);

	if (room >= 0)
		fill_one_line(&table, room, command_width, MIN(runtime_width, RUNTIME_MOST_WIDTH));
	else
		fill_two_lines(&table, width, command_width);
	line_up(&table, 0);
	line_up(&table, 1);
	return table;
}

/* A main class says most by its last name. */
static const char *without_packages(const char *command, int width)
{
	const char *dot;

	while (text_width(command) > width && (dot = strchr(command, '.')) &&
	       g_ascii_islower(*command) && strpbrk(dot, G_CSET_A_2_Z))
		command = dot + 1;
	return command;
}

/* A figure is never cut: it takes from the gap before the next. */
static void put_cell(const struct writer *writer, const struct table *table, enum column column,
		     const char *text, enum colour colour)
{
	const struct place *place = &table->places[column];
	g_autofree char *fitted = text_fit(text, place->width);

	if (column_kinds[column].is_text)
		pad_to(writer, place->start, 0);
	else
		pad_to(writer, place->start + place->width - text_width(text), 0);
	if (colour)
		set_colour(writer, colour);
	put(writer, "%s", column_kinds[column].is_text ? fitted : text);
	if (colour)
		set_colour(writer, COLOUR_PLAIN);
}

static bool is_on(const struct table *table, enum column column, int line)
{
	return table->places[column].width && table->places[column].line == line;
}

void table_put_heads(const struct writer *writer, const struct table *table, bool marks_order)
{
	static const char *const marks[2][2] = { { "▼", "▲" }, { "v", "^" } };
	const struct showing *showing = table->showing;
	bool ascending = column_kinds[showing->sorted_by].ascending != showing->reversed;

	for (int line = 0; line < table->lines; line++) {
		for (enum column column = 0; column < COLUMN_COUNT; column++) {
			bool is_marked = marks_order && column == showing->sorted_by;

			if (!is_on(table, column, line))
				continue;
			put_cell(writer, table, column, column_kinds[column].head,
				 is_marked ? (enum colour)COLOUR_REVERSE : COLOUR_BOLD);
			if (is_marked && showing->ascii && column == COLUMN_FINDING)
				put(writer, " ");
			if (is_marked)
				put(writer, "%s", marks[showing->ascii][ascending]);
		}
		g_string_append_c(writer->out, '\n');
	}
}

static enum colour colour_of(enum column column, const struct entry *entry)
{
	if (column == COLUMN_FINDING)
		return state_colour(entry);
	return entry->detach ? COLOUR_DIM : COLOUR_PLAIN;
}

void table_put_entry(const struct writer *writer, const struct table *table,
		     const struct entry *entry, bool is_selected)
{
	for (int line = 0; line < table->lines; line++) {
		for (enum column column = 0; column < COLUMN_COUNT; column++) {
			int width = table->places[column].width;

			if (!is_on(table, column, line))
				continue;

			g_autofree char *text = column_text(column, entry, table->showing, width);

			if (is_selected)
				set_colour(writer, (enum colour)COLOUR_REVERSE);
			put_cell(writer, table, column,
				 column == COLUMN_COMMAND ? without_packages(text, width) : text,
				 is_selected && column != COLUMN_FINDING
					 ? COLOUR_PLAIN
					 : colour_of(column, entry));
		}
		if (is_selected) {
			set_colour(writer, (enum colour)COLOUR_REVERSE);
			pad_to(writer, line_width(writer), 0);
			set_colour(writer, COLOUR_PLAIN);
		}
		g_string_append_c(writer->out, '\n');
	}
}
