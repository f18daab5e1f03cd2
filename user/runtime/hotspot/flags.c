#include "runtime/hotspot/flags.h"

static const char *const names[] = {
	"AlwaysPreTouch",
	"AsyncLogBufferSize", /* which comes with -Xlog:async */
	"CMSInitiatingOccupancyFraction",
	"ConcGCThreads",
	"DisableExplicitGC",
	"ExplicitGCInvokesConcurrent",
	"G1HeapRegionSize",
	"G1ReservePercent",
	"InitialHeapSize",
	"MaxMetaspaceSize",
	"MaxNewSize",
	"MaxTenuringThreshold",
	"MetaspaceSize",
	"ParallelRefProcEnabled",
	"PerfDisableSharedMem",
	"UseBiasedLocking",
	"UseCMSInitiatingOccupancyOnly",
	"UseCountedLoopSafepoints",
	"UseStringDeduplication",
	"ZGenerational",
};

/* HotSpot writes "no limit" as a number near the largest, and "not chosen" as -1. */
#define NO_VALUE (1ULL << 62)

void flags_describe(const struct jvm *jvm, struct record *record)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		uint64_t value;

		if (vmstructs_flag(jvm->structs, names[i], &value))
			*RECORD_APPEND(record, record->description.flags) = (struct flag){
				names[i],
				value < NO_VALUE ? known(value) : (struct maybe){ 0 },
				vmstructs_flag_is_chosen(jvm->structs, names[i]),
			};
	}
}
