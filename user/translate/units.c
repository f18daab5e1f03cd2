/* Durations and sizes, short enough for a column. */
#include <gctrace/translate.h>
#include <inttypes.h>
#include <stdio.h>

/* `units` ends with NULL. The digits are printed as integers, so the locale has no say. */
static int scaled(char *buffer, size_t size, uint64_t value, unsigned int step,
		  const char *const *units)
{
	double number = (double)value;

	if (value < step)
		return snprintf(buffer, size, "%" PRIu64 "%s", value, *units);
	for (; number >= step - 0.5 && units[1]; units++)
		number /= step;

	uint64_t hundredths = (uint64_t)(number * 100 + 0.5);
	uint64_t tenths = (uint64_t)(number * 10 + 0.5);

	if (hundredths < 1000)
		return snprintf(buffer, size, "%" PRIu64 ".%02" PRIu64 "%s", hundredths / 100,
				hundredths % 100, *units);
	if (tenths < 1000)
		return snprintf(buffer, size, "%" PRIu64 ".%" PRIu64 "%s", tenths / 10, tenths % 10,
				*units);
	return snprintf(buffer, size, "%.0f%s", number, *units);
}

int gctranslate_duration(char *buffer, size_t size, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };

	return scaled(buffer, size, ns, 1000, units);
}

int gctranslate_size(char *buffer, size_t size, uint64_t bytes)
{
	static const char *const units[] = { "B", "K", "M", "G", "T", "P", "E", NULL };

	return scaled(buffer, size, bytes, 1024, units);
}
