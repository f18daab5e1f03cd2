#include "diagnose/profile.h"

#include "runtime/hotspot/safepoint.h"

#include <inttypes.h>
#include <string.h>

#define CAUSES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct profile profiles[] = {
	{
		"hotspot",
		FAMILY_HOTSPOT,
		CAUSES("System.gc()", "Diagnostic Command", "Heap Inspection Initiated GC",
		       "Heap Dump Initiated GC", "JvmtiEnv ForceGarbageCollection"),
		"System.gc()",
		.heap_option = "-Xmx",
		.heap_unit = "m",
		.threads_option = "-XX:ParallelGCThreads=",
		/* G1 keeps a tenth of the heap in reserve, and needs a twentieth for eden. */
		.full_share = 0.85,
		/* Metaspace, code, stacks, buffers and the collector's own tables. */
		.native_share = 0.25,
		.native_bytes = 128 * MIB,
	},
	{
		"go",
		FAMILY_GO,
		.heap_option = "GOMEMLIMIT=",
		.heap_unit = "MiB",
		/* The limit is soft: below it Go only collects more often, which is `pacing`. */
		.full_share = 1,
		/* The limit covers nearly all of the runtime's memory. */
		.native_share = 0.1,
		.to_see_the_heap = "a heap profile (go tool pprof -inuse_space)",
	},
	{
		"node",
		FAMILY_NODE,
		CAUSES("testing", "low memory notification"),
		"gc()",
		.heap_option = "--max-old-space-size=",
		.heap_unit = "",
		/* From here V8 counts collections as ineffective, and gives up after a few. */
		.full_share = 0.8,
		.native_share = 0.25,
		.native_bytes = 96 * MIB,
		.to_see_the_heap = "a heap snapshot (v8.writeHeapSnapshot())",
		.to_collect_less = "Allocate less, or give the young generation more room with a "
				   "larger --max-semi-space-size.",
	},
	{
		"cpython",
		FAMILY_CPYTHON,
		.explicit_call = "gc.collect()",
		.to_see_the_heap = "tracemalloc",
		.to_collect_less =
			"Call gc.freeze() once the long-lived data is loaded, so that collections "
			"pass it over, and raise the first number of gc.set_threshold().",
	},
	{
		"ruby",
		FAMILY_RUBY,
		CAUSES("method", "capi", "stress"),
		"GC.start",
		.to_see_the_heap = "ObjectSpace.count_objects",
		.to_collect_less = "Allocate less, or start with a larger heap: raise "
				   "RUBY_GC_HEAP_INIT_SLOTS, and RUBY_GC_MALLOC_LIMIT if the "
				   "collections' cause is malloc.",
	},
	{
		"openj9",
		FAMILY_OPENJ9,
		CAUSES("explicit", "explicit not aggressive", "rasdump"),
		"System.gc()",
		.to_collect_less = "Allocate less, or raise -Xmn and -Xmx.",
	},
	{
		"dotnet",
		FAMILY_DOTNET,
		CAUSES("Induced", "InducedNotForced", "InducedCompacting", "InducedAggressive"),
		"GC.Collect()",
		.heap_option = "DOTNET_GCHeapHardLimit=",
		.threads_option = "DOTNET_GCHeapCount=",
		.reads_hex = true,
		/* The limit is on committed memory, with free space and the collector's tables. */
		.full_share = 0.8,
		/* As the runtime itself divides a container's memory. */
		.native_share = 0.25,
		.native_bytes = 32 * MIB,
		.to_see_the_heap = "dotnet-gcdump, or dotnet-dump's dumpheap -stat",
		.to_collect_less = "Allocate less, or give generation 0 more room with a larger "
				   "DOTNET_GCgen0size, which is in bytes and hexadecimal.",
	},
};

static const struct profile other = {
	.family = FAMILY_OTHER,
	.explicit_causes = CAUSES("explicit"),
	.explicit_call = "the collector",
	.full_share = 0.85,
	.to_collect_less = "Allocate less, or give the collector a larger heap, so that it runs "
			   "less often.",
};

const struct profile *profile_of(const struct description *about)
{
	for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++)
		if (!g_strcmp0(about->runtime, profiles[i].runtime))
			return &profiles[i];
	return &other;
}

bool profile_pause_is_gc(const struct profile *profile, const char *operation)
{
	if (!operation)
		return true;
	if (profile->family == FAMILY_HOTSPOT)
		return operation_is_gc(operation, false);
	if (profile->family == FAMILY_GO)
		return g_str_has_prefix(operation, "GC ");
	/* Nobody asks for a late restart: it is the collector's time, or the machine's. */
	if (profile->family == FAMILY_DOTNET)
		return g_str_has_prefix(operation, "GC") || !strcmp(operation, "restart after GC");
	return profile->family != FAMILY_CPYTHON || strcmp(operation, "stop the world") != 0;
}

static struct words setting_words(const struct profile *profile, const char *option, uint64_t value,
				  const char *unit)
{
	struct words words;

	g_snprintf(words.text, sizeof(words.text),
		   profile->reads_hex ? "%s0x%" PRIX64 "%s" : "%s%" PRIu64 "%s", option, value,
		   unit);
	return words;
}

struct words profile_heap_words(const struct profile *profile, uint64_t bytes)
{
	return profile->reads_hex
		       ? setting_words(profile, profile->heap_option, bytes / MIB * MIB, "")
		       : setting_words(profile, profile->heap_option, bytes / MIB,
				       profile->heap_unit);
}

struct words profile_threads_words(const struct profile *profile, uint64_t count)
{
	return setting_words(profile, profile->threads_option, count, "");
}
