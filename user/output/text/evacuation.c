#include "output/text/evacuation.h"

#include <inttypes.h>

static bool is_a_count(enum gctrace_evacuation_field field)
{
	switch (field) {
	case GCTRACE_CSET_REGIONS:
	case GCTRACE_REGIONS_PROMOTED_HUMONGOUS:
	case GCTRACE_REGIONS_PROMOTED_REGULAR:
	case GCTRACE_FREE_REGIONS:
	case GCTRACE_REGIONS_IMMEDIATE:
	case GCTRACE_REGIONS_FREED:
	case GCTRACE_FAILED_OBJECTS:
		return true;
	default:
		return false;
	}
}

void put_evacuation(const struct writer *writer, const char *lead, const struct maybe *figures)
{
	const char *before = lead;

	for (unsigned int field = 0; field < GCTRACE_EVACUATION_FIELD_COUNT; field++) {
		struct maybe value = figures[FIGURE_EVACUATION + field];

		if (!value.known)
			continue;
		put(writer, "%s%s ", before,
		    words_of(gctranslate_evacuation_field, known(field)).text);
		if (is_a_count(field))
			put(writer, "%" PRIu64, value.value);
		else
			put(writer, "%s", SIZE(value));
		before = ", ";
	}
	if (before != lead)
		end_line(writer);
}
