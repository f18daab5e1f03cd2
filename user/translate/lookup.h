/* A table of names indexed by value, with NULL in the gaps. */
#ifndef GCTRACE_TRANSLATE_LOOKUP_H
#define GCTRACE_TRANSLATE_LOOKUP_H

#include <inttypes.h>
#include <stdio.h>

static inline int lookup(char *buffer, size_t size, const char *const *names, size_t count,
			 uint64_t value)
{
	if (value < count && names[value])
		return snprintf(buffer, size, "%s", names[value]);
	return snprintf(buffer, size, "unknown (%" PRIu64 ")", value);
}

#define LOOKUP(buffer, size, names, value)                                                         \
	lookup(buffer, size, names, sizeof(names) / sizeof((names)[0]), value)

#endif
