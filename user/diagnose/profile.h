/* What the rules need to know of each runtime: its names for things, and its remedies. */
#ifndef GCTRACE_DIAGNOSE_PROFILE_H
#define GCTRACE_DIAGNOSE_PROFILE_H

#include "model/words.h"

#define MIB (UINT64_C(1) << 20)

enum family {
	FAMILY_HOTSPOT,
	FAMILY_GO,
	FAMILY_NODE,
	FAMILY_CPYTHON,
	FAMILY_RUBY,
	FAMILY_OPENJ9,
	FAMILY_DOTNET,
	FAMILY_OTHER, /* a program with the provider's probes, or a log that does not say */
};

struct profile {
	const char *runtime; /* as in the `attach` record */
	enum family family;
	/* The causes of collections that the program asked for; NULL if it cannot be told. */
	const char *const *explicit_causes;
	const char *explicit_call;

	/* The option that limits the heap, to go before some MiB and `heap_unit`; or NULL. */
	const char *heap_option;
	const char *heap_unit;
	/* The one that sets the number of GC threads, or NULL. */
	const char *threads_option;
	bool reads_hex; /* its options take hexadecimal numbers, and sizes in bytes */
	/* The share of that limit at which the collector has no room left to work in. */
	double full_share;
	/* What the process needs beside its heap: a share of its memory, and at least so much. */
	double native_share;
	uint64_t native_bytes;

	const char *to_see_the_heap; /* how to find out what fills it */
	const char *to_collect_less; /* a whole sentence */
};

/* Never NULL. */
const struct profile *profile_of(const struct description *about);
/* Whether a pause of this name is the collector's own. */
bool profile_pause_is_gc(const struct profile *profile, const char *operation);

/* A whole setting, such as "-Xmx512m", for a profile that has the option. */
struct words profile_heap_words(const struct profile *profile, uint64_t bytes);
#define HEAP_SETTING(profile, bytes) (profile_heap_words(profile, bytes).text)
struct words profile_threads_words(const struct profile *profile, uint64_t count);
#define THREADS_SETTING(profile, count) (profile_threads_words(profile, count).text)

#endif
