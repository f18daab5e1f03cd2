#include "output/text/evacuation.h"

/* The fields in the order in which they are told. */
static const struct {
	enum gctrace_evacuation_field field;
	bool is_detail; /* of the last one above it that is not, and so in brackets after that */
	bool even_if_zero;
} order[] = {
	{ GCTRACE_CSET_REGIONS, .even_if_zero = true },
	{ GCTRACE_CSET_USED_BEFORE, .is_detail = true },
	{ GCTRACE_CSET_USED_AFTER, .is_detail = true },
	{ GCTRACE_BYTES_COPIED, .even_if_zero = true },
	{ .field = GCTRACE_COLLECTED_YOUNG },
	{ .field = GCTRACE_COLLECTED_PROMOTED },
	{ .field = GCTRACE_COLLECTED_OLD },
	{ .field = GCTRACE_FAILED_OBJECTS },
	{ GCTRACE_FAILED_BYTES, .is_detail = true },
	{ .field = GCTRACE_REGIONS_FREED },
	{ .field = GCTRACE_REGIONS_IMMEDIATE },
	{ GCTRACE_IMMEDIATE_BYTES, .is_detail = true },
	{ .field = GCTRACE_REGIONS_PROMOTED_HUMONGOUS },
	{ .field = GCTRACE_REGIONS_PROMOTED_REGULAR },
	{ GCTRACE_REGULAR_PROMOTED_GARBAGE, .is_detail = true },
	{ GCTRACE_REGULAR_PROMOTED_FREE, .is_detail = true },
	{ .field = GCTRACE_FREE_REGIONS },
};
G_STATIC_ASSERT(G_N_ELEMENTS(order) == GCTRACE_EVACUATION_FIELD_COUNT);

void put_evacuation(const struct writer *writer, const char *lead, const struct maybe *figures)
{
	bool told_any = false, told_subject = false, in_brackets = false;

	for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
		struct maybe figure = figures[FIGURE_EVACUATION + order[i].field];
		bool is_told = figure.known && (figure.value || order[i].even_if_zero);
		char words[GCTRANSLATE_MAX];

		if (!order[i].is_detail) {
			put(writer, "%s", in_brackets ? ")" : "");
			in_brackets = false;
			told_subject = is_told;
		}
		if (!is_told)
			continue;
		if (order[i].is_detail && told_subject && !in_brackets) {
			put(writer, " (");
			in_brackets = true;
		} else {
			put(writer, "%s", told_any ? ", " : lead);
		}
		gctranslate_evacuation_words(words, sizeof(words), order[i].field, figure.value);
		put_phrase(writer, "%s", words);
		told_any = true;
	}
	if (!told_any)
		return;
	put(writer, "%s", in_brackets ? ")" : "");
	end_line(writer);
}
