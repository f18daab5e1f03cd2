#include "report/skim.h"

#include "report/json_read.h"

#include <stdlib.h>
#include <string.h>

/* The record's own time comes after its type, target and pid. */
#define TIME_WITHIN_BYTES 96
/* A longer line may be a part of one that journald has split. */
#define MAX_LINE_BYTES (47 << 10)

/* What follows the first `part`, or NULL. */
static const char *after(const char *text, const char *end, const char *part)
{
	const char *found = memmem(text, (size_t)(end - text), part, strlen(part));

	return found ? found + strlen(part) : NULL;
}

bool skim_line(const struct log_line *line, struct skimmed *out)
{
	if (line->is_partial || !line->size || line->size > MAX_LINE_BYTES ||
	    line->text[line->size - 1] != '}')
		return false;

	const char *end = line->text + line->size;
	const char *type = after(line->text, end, JSON_RECORD_START);
	const char *time =
		type ? after(type, type + MIN(end - type, TIME_WITHIN_BYTES), "\"time\":\"") : NULL;
	const char *quote = time ? memchr(time, '"', (size_t)(end - time)) : NULL;

	/* A new run may have appended to a line that was cut. */
	if (!quote || after(quote, end, JSON_RECORD_START))
		return false;

	g_autofree char *text = g_strndup(time, (size_t)(quote - time));
	/* In a summary, that would be the length of some wait. */
	const char *duration =
		after(type, time, "\"summary\"") ? NULL : after(quote, end, "\"duration_ns\":");
	uint64_t ns;

	if (!rfc3339_read(text, NULL, &ns))
		return false;

	char *digits_end = NULL;

	*out = (struct skimmed){
		.span = { ns, ns + (duration ? strtoull(duration, &digits_end, 10) : 0) },
		.is_pause = after(type, time, "\"pause\"") != NULL,
	};
	if (duration && *digits_end == ',' &&
	    (out->is_pause ||
	     (after(type, time, "\"collection\"") && after(quote, duration, "\"gc_id\":")))) {
		out->head = type - strlen(JSON_RECORD_START);
		out->head_size = (size_t)(digits_end - out->head);
	}
	return true;
}

struct record *skim_parse_head(const struct skimmed *skimmed)
{
	g_autofree char *text = g_strndup(skimmed->head, skimmed->head_size + 1);
	struct record *record = NULL;
	size_t used;

	text[skimmed->head_size] = '}';
	json_read(text, skimmed->head_size + 1, &used, &record, NULL);
	return record;
}
