#include "process/mounts.h"

#include <string.h>

/* The last three are the type, the source and the options. */
#define LEAST_WORDS 10

GStrv mounts_next(char **rest, const char *type)
{
	for (const char *line; (line = strsep(rest, "\n"));) {
		g_auto(GStrv) words = g_strsplit(line, " ", -1);
		guint count = g_strv_length(words);

		if (count >= LEAST_WORDS && !strcmp(words[count - 3], type))
			return g_steal_pointer(&words);
	}
	return NULL;
}

const char *mount_options(GStrv mount)
{
	return mount[g_strv_length(mount) - 1];
}
