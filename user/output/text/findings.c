#include "output/text/findings.h"

#include "model/finding.h"

#include <inttypes.h>

#define INDENT 10

void put_finding(const struct writer *writer, const char *lead, const struct finding *finding)
{
	static const enum colour colours[] = { [SEVERITY_INFO] = COLOUR_BOLD,
					       [SEVERITY_WARNING] = COLOUR_YELLOW,
					       [SEVERITY_CRITICAL] = COLOUR_RED };
	g_autofree char *severity = g_ascii_strup(finding->severity ?: "?", -1);

	set_colour(writer, colours[severity_of(finding)]);
	put(writer, "%-9s %s%s", severity, lead, finding->title ?: "?");
	set_colour(writer, COLOUR_PLAIN);
	put(writer, " (%s", finding->id ?: "?");
	if (finding->cost_ns.value)
		put_phrase(writer, ", cost %s", DURATION(finding->cost_ns));
	put(writer, ")");
	end_wrapped(writer, INDENT);
	pad_to(writer, INDENT, 0);
	put_last_column(writer, finding->evidence);
	pad_to(writer, INDENT, 0);
	put_last_column(writer, finding->remedy);
}

/* Those with one reason share a line. */
static void put_unchecked(const struct writer *writer, const struct summary *summary)
{
	const struct unchecked *all = summary->unchecked.items;
	g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < summary->unchecked.count; i++) {
		const char *reason = all[i].reason ?: "?";

		if (!g_hash_table_add(told, (char *)reason))
			continue;
		put(writer, "not checked: %s", all[i].id ?: "?");
		for (size_t j = i + 1; j < summary->unchecked.count; j++)
			if (!g_strcmp0(all[j].reason, reason))
				put(writer, ", %s", all[j].id ?: "?");
		put(writer, " (%s)", reason);
		end_line(writer);
	}
}

void put_findings(const struct writer *writer, const struct summary *summary)
{
	end_line(writer);
	for (size_t i = 0; i < summary->findings.count; i++)
		put_finding(writer, "", &summary->findings.items[i]);
	if (!summary->findings.count) {
		put(writer, "No findings%s.",
		    summary->unchecked.count ? " among those that could be checked" : "");
		end_line(writer);
	}
	put_unchecked(writer, summary);
}

void text_finding(const struct writer *writer, const struct record *record)
{
	g_autofree char *pid = g_strdup_printf("pid %" PRIu64 ": ", record->pid.value);

	put_finding(writer, writer->style->pids ? pid : "", &record->finding);
}
