#include "output/text/text.h"

#include "output/text/classes.h"
#include "output/text/description.h"
#include "output/text/event.h"
#include "output/text/findings.h"
#include "output/text/roots.h"
#include "output/text/row.h"
#include "output/text/summary.h"
#include "output/text/workers.h"

#include <inttypes.h>

static void text_summary_of_all(const struct writer *writer, const struct record *record)
{
	text_summary(writer, record);
	if (!writer->style->group)
		return;
	text_workers(writer, writer->style->group);
	if (!record->summary.final)
		end_line(writer);
}

void text_lines(const struct style *style, const struct record *record, GString *out)
{
	struct writer writer = { style, out };

	switch (record->type) {
	case RECORD_ATTACH:
	case RECORD_INFO:
	case RECORD_PROCESS:
		text_description(&writer, record);
		break;
	case RECORD_SUMMARY:
		text_summary_of_all(&writer, record);
		break;
	case RECORD_ROOTS:
		text_roots(&writer, record);
		break;
	case RECORD_HEAP:
		text_classes(&writer, record);
		break;
	case RECORD_FINDING:
		text_finding(&writer, record);
		break;
	default:
		text_event(&writer, record);
	}
}

void text_column_heads(const struct style *style, GString *out)
{
	put_column_heads(&(struct writer){ style, out });
}

void text_section(const struct style *style, const struct section *section, GString *out)
{
	const struct writer writer = { style, out };

	if (section->attach) {
		struct record header = *section->attach;

		/* No events follow, and so no heads for their columns. */
		header.description.filters.summary_only = true;
		text_description(&writer, &header);
	} else {
		put(&writer, "pid %" PRIu64, section->pid);
		end_line(&writer);
	}
	for (guint i = 0; i < section->notes->len; i++) {
		set_colour(&writer, COLOUR_YELLOW);
		put(&writer, "note: %s", (const char *)section->notes->pdata[i]);
		set_colour(&writer, COLOUR_PLAIN);
		end_line(&writer);
	}
	if (section->summary)
		text_summary(&writer, section->summary);
}
