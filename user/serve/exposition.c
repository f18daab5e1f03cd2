#include "serve/exposition.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

#define MAX_LABEL_CHARACTERS 128

/* Powers of two from 4 us to 34 s, and a step between those where ZGC's pauses fall. */
static const uint64_t edges_ns[] = {
	1ULL << 12, 1ULL << 13, 3ULL << 12, 1ULL << 14, 3ULL << 13, 1ULL << 15,
	3ULL << 14, 1ULL << 16, 3ULL << 15, 1ULL << 17, 3ULL << 16, 1ULL << 18,
	1ULL << 19, 1ULL << 20, 1ULL << 21, 1ULL << 22, 1ULL << 23, 1ULL << 24,
	1ULL << 25, 1ULL << 26, 1ULL << 27, 1ULL << 28, 1ULL << 29, 1ULL << 30,
	1ULL << 31, 1ULL << 32, 1ULL << 33, 1ULL << 34, 1ULL << 35,
};
G_STATIC_ASSERT(G_N_ELEMENTS(edges_ns) == EDGE_COUNT);

/* Exact, which a double would not be. */
static void add_seconds(GString *out, uint64_t ns)
{
	g_string_append_printf(out, "%llu.%09llu", ns / NS_PER_S, ns % NS_PER_S);
	while (out->str[out->len - 1] == '0')
		g_string_truncate(out, out->len - 1);
	if (out->str[out->len - 1] == '.')
		g_string_truncate(out, out->len - 1);
}

void exposition_name_bounds(struct bounds *bounds)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i <= EDGE_COUNT; i++) {
		g_string_assign(text, i < EDGE_COUNT ? "" : "+Inf");
		if (i < EDGE_COUNT)
			add_seconds(text, edges_ns[i]);
		g_snprintf(bounds->labels[i], sizeof(bounds->labels[i]), ",le=\"%s\"} ", text->str);
	}
}

void exposition_add_label(GString *out, const char *name, const char *value)
{
	if (!name || !value || !*value)
		return;
	g_string_append_printf(out, ",%s=\"", name);
	for (int count = 0; *value && count < MAX_LABEL_CHARACTERS; count++) {
		gunichar character = g_utf8_get_char(value);

		if (character == '"' || character == '\\')
			g_string_append_c(out, '\\');
		g_string_append_unichar(out, g_unichar_iscntrl(character) ? 0xfffd : character);
		value = g_utf8_next_char(value);
	}
	g_string_append_c(out, '"');
}

void exposition_add_histogram(struct row *row, const struct histogram *histogram)
{
	size_t edge = 0;

	row->value += histogram->sum_ns.value;
	for (size_t i = 0; i < histogram->buckets.count; i++) {
		while (edge < EDGE_COUNT && edges_ns[edge] < histogram->buckets.items[i].upper_ns)
			edge++;
		row->counts[edge] += histogram->buckets.items[i].count;
	}
}

/* Most of a scrape is these lines, and printf would be most of its time. */
static void add_count(GString *out, uint64_t count)
{
	char digits[24], *first = digits + sizeof(digits);

	do
		*--first = (char)('0' + count % 10);
	while (count /= 10);
	g_string_append_len(out, first, digits + sizeof(digits) - first);
}

static char *series_start(const struct family *family, const char *suffix, const struct row *row)
{
	return g_strconcat("gctrace_", family->name, suffix, "{", row->labels, row->own_labels,
			   NULL);
}

static void write_value(const struct family *family, const char *suffix, const struct row *row,
			GString *out)
{
	g_autofree char *start = series_start(family, suffix, row);

	g_string_append(g_string_append(out, start), "} ");
	if (strstr(family->name, "_seconds"))
		add_seconds(out, row->value);
	else
		add_count(out, row->value);
	g_string_append_c(out, '\n');
}

static void write_histogram(const struct bounds *bounds, const struct family *family,
			    const struct row *row, GString *out)
{
	g_autofree char *bucket = series_start(family, "_bucket", row);
	g_autofree char *count = series_start(family, "_count", row);
	uint64_t total = 0;

	for (size_t i = 0; i <= EDGE_COUNT; i++) {
		total += row->counts[i];
		add_count(g_string_append(g_string_append(out, bucket), bounds->labels[i]), total);
		g_string_append_c(out, '\n');
	}
	write_value(family, "_sum", row, out);
	g_string_append_printf(out, "%s} %" PRIu64 "\n", count, total);
}

void exposition_write_head(const struct family *family, const struct row *first, GString *out)
{
	const char *type = g_str_has_suffix(family->name, "_total") ? "counter" : "gauge";

	g_string_append_printf(out, "# HELP gctrace_%s %s\n# TYPE gctrace_%s %s\n", family->name,
			       family->help, family->name, first->counts ? "histogram" : type);
}

void exposition_write_row(const struct bounds *bounds, const struct family *family,
			  const struct row *row, GString *out)
{
	if (row->counts)
		write_histogram(bounds, family, row, out);
	else
		write_value(family, "", row, out);
}
