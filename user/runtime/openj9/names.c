#include "runtime/openj9/names.h"

#include "abi/openj9.h"

#include <glib.h>

#define MAX_WORDS 16

/* OMR has only ever added to the end of its enumerations. */
static const struct {
	const char *prefix;
	const char *unknown;
	const char *words[MAX_WORDS];
} tables[] = {
	[OPENJ9_NAME_SITE] = { "",
			       "site",
			       {
				       [OPENJ9_STOPPED] = "exclusive access",
				       [OPENJ9_SCAVENGE_START] = "scavenge",
				       [OPENJ9_GLOBAL_START] = "global",
				       [OPENJ9_MARK_START] = "mark",
				       [OPENJ9_SWEEP_START] = "sweep",
				       [OPENJ9_COMPACT_START] = "compact",
			       } },
	[OPENJ9_NAME_GC_CODE] = { "",
				  "gc code",
				  {
					  [0] = "allocation failure",
					  [1] = "explicit not aggressive",
					  [2] = "rasdump",
					  [3] = "explicit",
					  [4] = "native out of memory",
					  [5] = "allocation failure, aggressive",
					  [6] = "percolate",
					  [7] = "percolate, aggressive",
					  [8] = "excessive gc",
					  [9] = "percolate",
					  [10] = "percolate",
					  [11] = "percolate",
					  [12] = "vm idle",
					  [13] = "complete concurrent cycle",
					  [14] = "prepare for checkpoint GC",
				  } },
	[OPENJ9_NAME_PERCOLATE_REASON] = { "percolate: ",
					   "reason",
					   {
						   [2] = "insufficient remaining tenure space",
						   [3] = "failed tenure threshold reached",
						   [4] = "maximum number of scavenges before global reached",
						   [5] = "RSO and heap walk unsafe",
						   [6] = "Unloading of classes requested",
						   [7] = "Previous scavenge failed to expand",
						   [8] = "previous scavenge aborted",
						   [9] = "Active JNI critical regions",
						   [10] = "concurrent mark exhausted",
						   [11] = "prevent tenure expand",
						   [12] = "met projected tenure max free",
					   } },
	[OPENJ9_NAME_ABORT_REASON] = { "aborted: ",
				       "reason",
				       {
					       [1] = "insufficient progress made",
					       [2] = "remembered set overflow",
					       [3] = "scavenge remembered set overflow",
					       [4] = "prepare heap for walk",
					       [5] = "restart cycle for idle gc",
					       [6] = "restart cycle for checkpoint gc",
				       } },
	[OPENJ9_NAME_CYCLE] = { "",
				"outcome",
				{
					[OPENJ9_CYCLE_FINAL_COLLECTION] =
						"concurrent final collection",
					[OPENJ9_CYCLE_COMPLETED] = "completed",
					[OPENJ9_CYCLE_HALTED] = "halted",
				} },
};

char *openj9_name(uint64_t name)
{
	uint64_t kind = name >> 32;
	uint32_t value = (uint32_t)name;

	if (!kind || kind >= G_N_ELEMENTS(tables))
		return NULL;
	if (value < MAX_WORDS && tables[kind].words[value])
		return g_strconcat(tables[kind].prefix, tables[kind].words[value], NULL);
	return g_strdup_printf("%s%s %u", tables[kind].prefix, tables[kind].unknown, value);
}
