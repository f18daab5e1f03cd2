#include "model/instant.h"

#include "base/clock.h"

#include <stdio.h>

int instant_text(char *buffer, size_t size, uint64_t ns)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)(ns / NS_PER_S));
	g_autofree char *seconds = g_date_time_format(time, "%FT%T");
	g_autofree char *zone =
		g_date_time_format(time, g_date_time_get_utc_offset(time) ? "%:z" : "Z");
	unsigned int ms = (unsigned int)(ns % NS_PER_S / NS_PER_MS);

	return ms ? snprintf(buffer, size, "%s.%03u%s", seconds, ms, zone)
		  : snprintf(buffer, size, "%s%s", seconds, zone);
}
