/* The input is /proc/PID/maps. */
#include "process/mappings.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) mappings = mappings_parse((const char *)data, size);

	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = mappings->pdata[i];

		g_assert(mapping->start < mapping->end && mapping->path[0] == '/');
		g_assert(mapping->name[-1] == '/' && !strchr(mapping->name, '/'));
	}
	mappings_find(mappings, "libjvm.so*");
	if (mappings->len)
		count_accepted();
	return 0;
}
