#include "model/why.h"

#include <gctrace/translate.h>

uint64_t why_total_ns(const struct why *why)
{
	uint64_t total_ns = 0;

	for (unsigned int cause = 0; cause < GCTRACE_DELAY_COUNT; cause++)
		total_ns += why->ns[cause].value;
	return total_ns;
}

size_t why_rank(const struct why *why, enum gctrace_delay ranked[GCTRACE_DELAY_COUNT])
{
	size_t count = 0;

	for (enum gctrace_delay cause = 0; cause < GCTRACE_DELAY_COUNT; cause++) {
		uint64_t ns = why->ns[cause].value;
		size_t at = count;

		if (!ns)
			continue;
		for (count++; at && why->ns[ranked[at - 1]].value < ns; at--)
			ranked[at] = ranked[at - 1];
		ranked[at] = cause;
	}
	return count;
}

void why_set_verdict(struct record *record, struct why *why)
{
	enum gctrace_delay ranked[GCTRACE_DELAY_COUNT];

	if (why_rank(why, ranked))
		why->verdict = record_translate(record, gctranslate_delay, ranked[0]);
}

const struct long_wait *why_wait(const struct why *why, enum gctrace_delay cause)
{
	char name[GCTRANSLATE_MAX];

	gctranslate_delay(name, sizeof(name), cause);
	for (size_t i = 0; i < why->waits.count; i++)
		if (!g_strcmp0(why->waits.items[i].cause, name))
			return &why->waits.items[i];
	return NULL;
}
