#include "top/banner.h"

#include "model/finding.h"

#include <inttypes.h>

struct overview {
	uint64_t traced, untraced, ended, failed, paused;
	uint64_t by_severity[SEVERITY_CRITICAL + 1];
	uint64_t traced_ns; /* the longest */
	const struct entry *longest_paused;
};

static struct overview overview_of(const struct roster *roster)
{
	struct overview all = { 0 };

	for (guint i = 0; i < roster->entries->len; i++) {
		const struct entry *entry = roster->entries->pdata[i];

		all.traced += !entry->untraced_reason && !entry->detach;
		all.untraced += entry->untraced_reason != NULL;
		all.ended += entry->detach != NULL;
		all.failed += entry_has_failed(entry);
		all.paused += entry->open_ns != 0;
		all.traced_ns = MAX(all.traced_ns, entry->whole.traced_ns.value);
		if (entry->whole.worst_finding && !entry->detach)
			all.by_severity[severity_of(entry->whole.worst_finding)]++;
		if (entry->open_ns > (all.longest_paused ? all.longest_paused->open_ns : 0))
			all.longest_paused = entry;
	}
	return all;
}

void banner_put_scope(const struct writer *writer, const struct roster *roster, bool recent)
{
	const struct overview all = overview_of(roster);

	put(writer, "%" PRIu64 " traced", all.traced);
	if (all.ended)
		put(writer, ", %" PRIu64 " ended", all.ended + roster->crowded_out);
	if (recent && all.traced_ns >= WINDOW_NS)
		put(writer, "; figures for the last minute");
	else if (all.traced_ns)
		put(writer, "; figures since attach (%s)", DURATION(known(all.traced_ns)));
}

static void put_count(const struct writer *writer, enum colour colour, uint64_t count,
		      const char *what)
{
	if (!count)
		return;
	put(writer, "%s", line_column(writer) ? ", " : "");
	set_colour(writer, colour);
	put(writer, "%" PRIu64 " %s", count, what);
	set_colour(writer, COLOUR_PLAIN);
}

void banner_put_alerts(const struct writer *writer, const struct roster *roster)
{
	const struct overview all = overview_of(roster);

	if (all.longest_paused) {
		set_colour(writer, COLOUR_RED);
		put(writer, "pid %" PRIu64 " PAUSED %s", all.longest_paused->about->pid.value,
		    DURATION(known(all.longest_paused->open_ns)));
		set_colour(writer, COLOUR_PLAIN);
		put_count(writer, COLOUR_RED, all.paused - 1, "more paused");
	}
	put_count(writer, COLOUR_RED, all.by_severity[SEVERITY_CRITICAL], "critical");
	put_count(writer, COLOUR_YELLOW, all.by_severity[SEVERITY_WARNING],
		  all.by_severity[SEVERITY_WARNING] == 1 ? "warning" : "warnings");
	put_count(writer, COLOUR_RED, all.failed, "died");
	put_count(writer, COLOUR_YELLOW, all.untraced, "not traced");
	put_count(writer, COLOUR_PLAIN, roster->missed.with_runtime, "came and went untraced");
	put_count(writer, COLOUR_PLAIN, roster->missed.lost_events, "forks, execs or exits lost");
}
