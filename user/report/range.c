#include "report/range.h"

static uint64_t length_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_PAUSE:
	case RECORD_OPEN_PAUSE:
		return record->pause.duration_ns.value;
	case RECORD_COLLECTION:
		return record->collection.duration_ns.value;
	case RECORD_STALL:
		/* A sum is no stretch of time. */
		if (record->stall.count.known || record->stall.lower_bound)
			return 0;
		return record->stall.duration_ns.value;
	case RECORD_COMPILE:
		return record->compile.duration_ns.value;
	default:
		return 0;
	}
}

struct range range_of(const struct record *record)
{
	return (struct range){ record->time_ns.value, record->time_ns.value + length_of(record) };
}

struct words range_words(struct range range)
{
	struct words words;

	if (range.until_ns == UINT64_MAX)
		g_snprintf(words.text, sizeof(words.text), "from %s on", INSTANT(range.since_ns));
	else if (!range.since_ns)
		g_snprintf(words.text, sizeof(words.text), "up to %s", INSTANT(range.until_ns));
	else
		g_snprintf(words.text, sizeof(words.text), "from %s to %s", INSTANT(range.since_ns),
			   INSTANT(range.until_ns));
	return words;
}
