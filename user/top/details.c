#include "top/details.h"

#include "model/histogram.h"
#include "output/text/length_chart.h"
#include "output/text/event.h"
#include "output/text/findings.h"
#include "output/text/row.h"
#include "top/state.h"

#include <inttypes.h>

static void put_title(const struct writer *writer, const char *title)
{
	end_line(writer);
	set_colour(writer, COLOUR_BOLD);
	put(writer, "%s", title);
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
}

static void put_identity(const struct writer *writer, const struct entry *entry)
{
	const struct description *about = &entry->about->description;
	const char *const words[] = { about->command, about->runtime, about->version,
				      about->collector };
	g_autofree char *pod = kubernetes_path(&about->kubernetes);

	set_colour(writer, COLOUR_BOLD);
	put(writer, "pid %" PRIu64, entry->about->pid.value);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (words[i])
			put(writer, "  %s", words[i]);
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
	if (pod)
		put_phrase(writer, "in %s", pod);
	else if (about->pod_uid)
		put_phrase(writer, "pod %s", about->pod_uid);
	if (about->container_id) {
		put(writer, "%s", line_column(writer) ? "  " : "");
		put_phrase(writer, "container %.12s", about->container_id);
	}
	if (line_column(writer))
		end_line(writer);
}

static void put_state(const struct writer *writer, const struct entry *entry)
{
	g_autofree char *state = state_of_process(entry);

	if (!state)
		return;
	set_colour(writer, state_colour(entry));
	put(writer, "%s", state);
	if (entry->detach)
		put(writer, " %s ago",
		    DURATION(known((uint64_t)(g_get_monotonic_time() - entry->ended_at_us) *
				   NS_PER_US)));
	set_colour(writer, COLOUR_PLAIN);
	end_line(writer);
}

static void put_figures(const struct writer *writer, const struct entry *entry,
			const struct showing *showing)
{
	static const char *const labels[COLUMN_COUNT] = {
		[COLUMN_STOPPED] = "stopped",
		[COLUMN_STALLED] = "stalled",
		[COLUMN_P99] = "p99",
		[COLUMN_MAX] = "longest",
		[COLUMN_ALLOCATION] = "allocation/s",
		[COLUMN_LIVE] = "live set",
	};
	const struct headline *figures = entry_figures(entry, showing->recent);
	const struct summary *summary = &entry->summary->summary;

	put(writer, "In %s last %s: %" PRIu64 " pause%s", entry->detach ? "its" : "the",
	    DURATION(figures->traced_ns), figures->pauses.value,
	    figures->pauses.value == 1 ? "" : "s");
	for (enum column column = COLUMN_STOPPED; column <= COLUMN_LIVE; column++) {
		g_autofree char *text = column_text(column, entry, showing, 0);

		put(writer, ", ");
		put_phrase(writer, "%s %s", labels[column], text);
	}
	end_line(writer);
	if (summary->lost.value) {
		put(writer, "%" PRIu64 " events were lost", summary->lost.value);
		end_line(writer);
	}
	for (size_t i = 0; i < summary->unavailable.count; i++) {
		put(writer, "Not seen: %s: %s", summary->unavailable.items[i].feature,
		    summary->unavailable.items[i].reason);
		end_line(writer);
	}
}

static void put_pauses(const struct writer *writer, const struct entry *entry)
{
	const struct record *summary = entry->summary;
	struct record open = { RECORD_OPEN_PAUSE, .pause = summary->summary.current_pause };

	open.pause.duration_ns = summary->summary.current_pause_ns;
	open.time_ns = known(wall_clock_ns() - entry->open_ns);

	/* The summary may be of an earlier pause. */
	bool is_open =
		open.pause.duration_ns.known && entry->open_ns >= open.pause.duration_ns.value;

	put_title(writer, is_open || entry->pauses.length ? "Latest pauses, newest first"
							  : "No pause since the attach");
	if (is_open || entry->pauses.length)
		put_column_heads(writer);
	if (is_open)
		text_event(writer, &open);
	for (const GList *kept = entry->pauses.head; kept; kept = kept->next)
		text_event(writer, ((const struct kept_pause *)kept->data)->pause);
}

static void put_histogram(const struct writer *writer, const struct summary *summary, bool ascii)
{
	struct tally pauses = { 0 };
	g_autofree char *title =
		g_strdup_printf("Pause lengths in all %s traced", DURATION(summary->traced_ns));

	if (!tally_merge_all(&pauses, summary, HISTOGRAM_PAUSE))
		return;
	put_title(writer, title);
	put_length_chart(writer, &pauses, ascii ? "#" : "▇");
}

void details_put(const struct writer *writer, const struct entry *entry,
		 const struct showing *showing)
{
	put_identity(writer, entry);
	put_state(writer, entry);
	if (!entry->summary)
		return;
	put_figures(writer, entry, showing);
	put_findings(writer, &entry->summary->summary);
	put_pauses(writer, entry);
	put_histogram(writer, &entry->summary->summary, showing->ascii);
}
