/* Durations, sizes and shares, short enough for a column. */
#include <gctrace/translate.h>
#include <inttypes.h>
#include <stdio.h>

/* The digits are printed as integers, so the locale has no say. */
static int three_digits(char *buffer, size_t size, double number, const char *unit)
{
	uint64_t hundredths = (uint64_t)(number * 100 + 0.5);
	uint64_t tenths = (uint64_t)(number * 10 + 0.5);

	if (hundredths < 1000)
		return snprintf(buffer, size, "%" PRIu64 ".%02" PRIu64 "%s", hundredths / 100,
				hundredths % 100, unit);
	if (tenths < 1000)
		return snprintf(buffer, size, "%" PRIu64 ".%" PRIu64 "%s", tenths / 10, tenths % 10,
				unit);
	return snprintf(buffer, size, "%.0f%s", number, unit);
}

/* `units` ends with NULL. */
static int scaled(char *buffer, size_t size, uint64_t value, unsigned int step,
		  const char *const *units)
{
	double number = (double)value;

	if (value < step)
		return snprintf(buffer, size, "%" PRIu64 "%s", value, *units);
	for (; number >= step - 0.5 && units[1]; units++)
		number /= step;
	return three_digits(buffer, size, number, *units);
}

int gctranslate_duration(char *buffer, size_t size, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };

	return scaled(buffer, size, ns, 1000, units);
}

int gctranslate_time_span(char *buffer, size_t size, uint64_t ns)
{
	static const struct {
		char large, small;
		uint64_t small_ns;
		uint64_t per_large;
		uint64_t below; /* in the small unit */
	} pairs[] = {
		{ 'm', 's', UINT64_C(1000000000), 60, 3600 },
		{ 'h', 'm', UINT64_C(60000000000), 60, 2880 },
		{ 'd', 'h', UINT64_C(3600000000000), 24, UINT64_MAX },
	};

	if (ns < UINT64_C(119500000000))
		return gctranslate_duration(buffer, size, ns);
	for (size_t i = 0;; i++) {
		uint64_t rounded = (ns / (pairs[i].small_ns / 2) + 1) / 2;

		if (rounded < pairs[i].below)
			return snprintf(buffer, size, "%" PRIu64 "%c%02" PRIu64 "%c",
					rounded / pairs[i].per_large, pairs[i].large,
					rounded % pairs[i].per_large, pairs[i].small);
	}
}

int gctranslate_share(char *buffer, size_t size, uint64_t millionths)
{
	if (millionths < 50)
		return snprintf(buffer, size, "%s%%", millionths ? "<0.01" : "0");
	return three_digits(buffer, size, (double)millionths / 10000, "%");
}

int gctranslate_size(char *buffer, size_t size, uint64_t bytes)
{
	static const char *const units[] = { "B", "K", "M", "G", "T", "P", "E", NULL };

	return scaled(buffer, size, bytes, 1024, units);
}
