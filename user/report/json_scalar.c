#include "report/json_scalar.h"

#include "base/clock.h"

#include <glib.h>

bool json_whole_number(const char *text, size_t size, uint64_t *out)
{
	size_t i = 0;

	for (*out = 0; i < size && i < 19 && g_ascii_isdigit(text[i]); i++)
		*out = *out * 10 + (uint64_t)(text[i] - '0');
	if (i == size)
		return *out <= INT64_MAX;

	/* Tools that hold every number as a double write 1e+17 or 12.0. */
	g_autofree char *copy = g_strndup(text, size);
	double real = g_ascii_strtod(copy, NULL);

	if (real < 0 || real >= 0x1p63)
		return false;
	*out = (uint64_t)real;
	return (double)*out == real;
}

/* GLib keeps only microseconds, so the fraction is taken out first. */
bool json_time_ns(const char *text, size_t size, uint64_t *out)
{
	char whole[48];
	size_t used = 0;
	uint64_t fraction_ns = 0, digit_ns = NS_PER_S;

	if (size >= sizeof(whole))
		return false;
	for (size_t i = 0; i < size; i++) {
		if (text[i] != '.')
			whole[used++] = text[i];
		else
			for (; i + 1 < size && g_ascii_isdigit(text[i + 1]); i++)
				fraction_ns += (uint64_t)(text[i + 1] - '0') * (digit_ns /= 10);
	}
	whole[used] = '\0';

	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, NULL);
	int64_t seconds = time ? g_date_time_to_unix(time) : -1;

	*out = (uint64_t)seconds * NS_PER_S + fraction_ns;
	return seconds >= 0 && seconds < INT64_MAX / (int64_t)NS_PER_S;
}
