#include "output/text/overview.h"

#include "diagnose/diagnose.h"
#include "model/finding.h"
#include "model/headline.h"

#include <inttypes.h>
#include <string.h>

#define GAP 2
/* Enough for a severity and most ids. */
#define FINDING_WIDTH 21
#define LEAST_COMMAND_WIDTH 10
#define MAX_COMMAND_WIDTH 30
#define LEAST_CONTAINER_WIDTH 12

enum column {
	COLUMN_PID,
	COLUMN_COMMAND,
	COLUMN_CONTAINER,
	COLUMN_TRACED,
	COLUMN_STOPPED,
	COLUMN_STALLED,
	COLUMN_P99,
	COLUMN_LONGEST,
	COLUMNS
};

struct cells {
	struct words of[COLUMNS];
};

static const struct cells heads = { { { "PID" },
				      { "COMMAND" },
				      { "CONTAINER" },
				      { "TRACED" },
				      { "STOPPED" },
				      { "STALLED" },
				      { "P99" },
				      { "LONGEST" } } };

#define SET(column, ...) g_snprintf(cells.of[column].text, sizeof(struct words), __VA_ARGS__)

static struct words figure(translate_fn translate, struct maybe value, bool is_lower_bound)
{
	struct words words = { "?" };
	bool is_next_to_nothing = !value.value || *words_of(translate, value).text == '<';

	/* More than "0%" or "<0.01%" says nothing. */
	if (value.known && !(is_lower_bound && is_next_to_nothing))
		g_snprintf(words.text, sizeof(words.text), "%s%s", is_lower_bound ? ">" : "",
			   words_of(translate, value).text);
	return words;
}

static struct cells cells_of(const struct section *section)
{
	static const struct description unknown;
	const struct description *about =
		section->attach ? &section->attach->description : &unknown;
	struct headline line = headline_of(section->attach, section->summary);
	bool incomplete = section->summary && section->summary->summary.incomplete;
	const char *command = about->command ?: about->runtime ?: "?";
	struct cells cells = { 0 };

	SET(COLUMN_PID, "%" PRIu64, section->pid);
	/* No more than the cell holds, and so not cut inside a character. */
	g_utf8_strncpy(cells.of[COLUMN_COMMAND].text, command, (sizeof(struct words) - 1) / 4);
	cells.of[COLUMN_CONTAINER] = words_of_container(about);
	cells.of[COLUMN_TRACED] = figure(gctranslate_time_span, line.traced_ns, false);
	cells.of[COLUMN_STOPPED] = figure(gctranslate_share, line.stopped_share, incomplete);
	cells.of[COLUMN_STALLED] = figure(gctranslate_share, line.stalled_share,
					  incomplete || line.stalled_is_lower_bound);
	cells.of[COLUMN_P99] = figure(gctranslate_time_span,
				      incomplete ? unless_zero(0) : line.pause_p99_ns, false);
	cells.of[COLUMN_LONGEST] = figure(gctranslate_time_span, line.pause_max_ns, false);
	if (!incomplete && line.pauses.known && !line.pauses.value) {
		SET(COLUMN_P99, "-");
		if (!line.pause_max_ns.known)
			SET(COLUMN_LONGEST, "-");
	}
	return cells;
}

static int room_for_finding(const struct writer *writer, const int widths[COLUMNS])
{
	int room = line_width(writer);

	for (enum column column = 0; column < COLUMNS; column++)
		room -= widths[column] ? widths[column] + GAP : 0;
	return room;
}

/* A column that is left out has no width. */
static void choose_widths(const struct writer *writer, const struct section *sections, size_t count,
			  int widths[COLUMNS])
{
	for (size_t i = 0; i < count; i++) {
		struct cells cells = cells_of(&sections[i]);

		for (enum column column = 0; column < COLUMNS; column++)
			if (*cells.of[column].text)
				widths[column] =
					MAX(MAX(widths[column], text_width(heads.of[column].text)),
					    text_width(cells.of[column].text));
	}

	int wanted = MIN(widths[COLUMN_COMMAND], MAX_COMMAND_WIDTH);

	widths[COLUMN_COMMAND] = MIN(wanted, LEAST_COMMAND_WIDTH);
	if (room_for_finding(writer, widths) < FINDING_WIDTH)
		widths[COLUMN_TRACED] = 0;
	if (room_for_finding(writer, widths) < FINDING_WIDTH)
		widths[COLUMN_P99] = 0;
	if (widths[COLUMN_CONTAINER] > LEAST_CONTAINER_WIDTH)
		widths[COLUMN_CONTAINER] -=
			CLAMP(FINDING_WIDTH - room_for_finding(writer, widths), 0,
			      widths[COLUMN_CONTAINER] - LEAST_CONTAINER_WIDTH);
	widths[COLUMN_COMMAND] += CLAMP(room_for_finding(writer, widths) - FINDING_WIDTH, 0,
					wanted - widths[COLUMN_COMMAND]);
}

static void put_cells(const struct writer *writer, const struct cells *cells,
		      const int widths[COLUMNS])
{
	for (enum column column = 0; column < COLUMNS; column++) {
		if (!widths[column])
			continue;

		struct words words = column == COLUMN_CONTAINER
					     ? words_of_name(cells->of[column].text, widths[column])
					     : cells->of[column];
		const char *text = words.text;

		/* A Java class says more than its package. */
		if (column == COLUMN_COMMAND && text_width(text) > widths[column] &&
		    strrchr(text, '.') && g_ascii_isupper(strrchr(text, '.')[1]))
			text = strrchr(text, '.') + 1;

		g_autofree char *fitted = text_fit(text, widths[column]);

		if (column >= COLUMN_TRACED)
			put(writer, "%*s%*s", widths[column], fitted, GAP, "");
		else
			put_column(writer, fitted, widths[column]);
	}
}

static const char *lack_of_finding(const struct record *summary)
{
	if (!summary)
		return "see its notes";
	return diagnose_id(summary->summary.unchecked.count) ? "none found" : "not checked";
}

static void put_worst_finding(const struct writer *writer, const struct section *section)
{
	const struct finding *finding = headline_of(NULL, section->summary).worst_finding;
	int room = MAX(line_width(writer) - line_column(writer), LEAST_COMMAND_WIDTH);

	if (!finding) {
		put(writer, "%s", lack_of_finding(section->summary));
		return;
	}

	enum severity severity = severity_of(finding);
	g_autofree char *name = g_ascii_strup(severity_name(severity), -1);
	g_autofree char *titled = g_strconcat(name, " ", finding->title, NULL);
	g_autofree char *brief = g_strconcat(name, " ", finding->id, NULL);
	g_autofree char *fitted = text_fit(text_width(titled) <= room ? titled : brief, room);

	if (severity >= SEVERITY_WARNING)
		set_colour(writer, severity == SEVERITY_CRITICAL ? COLOUR_RED : COLOUR_YELLOW);
	put(writer, "%s", fitted);
	set_colour(writer, COLOUR_PLAIN);
}

void text_overview(const struct writer *writer, const struct section *sections, size_t count)
{
	int widths[COLUMNS] = { 0 };

	choose_widths(writer, sections, count, widths);
	set_colour(writer, COLOUR_DIM);
	put_cells(writer, &heads, widths);
	put(writer, "WORST FINDING");
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	for (size_t i = 0; i < count; i++) {
		struct cells cells = cells_of(&sections[i]);

		put_cells(writer, &cells, widths);
		put_worst_finding(writer, &sections[i]);
		end_line(writer);
	}
}
