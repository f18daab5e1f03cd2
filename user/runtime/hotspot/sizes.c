#include "runtime/hotspot/sizes.h"

#include <unistd.h>

/* HotSpot writes "no limit" as the largest number, rounded down to some alignment. */
#define NO_LIMIT (1ULL << 62)

#define ONLY(collector) (1U << COLLECTOR_##collector)
#define FIXED_GENERATIONS (ONLY(SERIAL) | ONLY(PARALLEL))

/* Every collector has every flag, so a row says where its flag has any effect. */
static const struct size_row {
	const char *name;
	const char *option;
	const char *flag;
	const char *minus_flag;
	const char *static_field; /* in place of a flag */
	const char *needs_flag;
	const char *unless_off;	 /* a flag that later JDKs have dropped, leaving it on */
	unsigned int collectors; /* 0 for all */
	unsigned int shift;
	bool only_if_set;
} rows[] = {
	{ "initial heap", "-Xms", .flag = "InitialHeapSize" },
	{ "maximum heap", "-Xmx", .flag = "MaxHeapSize" },
	{ "soft maximum heap", "-XX:SoftMaxHeapSize", .flag = "SoftMaxHeapSize",
	  .collectors = ONLY(Z) | ONLY(SHENANDOAH) },
	{ "initial new space", "-XX:NewSize", .flag = "NewSize", .collectors = FIXED_GENERATIONS },
	{ "initial new space", "-XX:NewSize", .flag = "NewSize", .collectors = ONLY(CMS) },
	{ "minimum new space", "-XX:NewSize", .flag = "NewSize", .collectors = ONLY(G1),
	  .only_if_set = true },
	{ "maximum new space", "-XX:MaxNewSize", .flag = "MaxNewSize",
	  .collectors = FIXED_GENERATIONS | ONLY(G1) },
	{ "maximum new space", "-XX:MaxNewSize", .flag = "MaxNewSize", .collectors = ONLY(CMS) },
	{ "initial old space", "-Xms minus -XX:NewSize", .flag = "InitialHeapSize",
	  .minus_flag = "NewSize", .collectors = FIXED_GENERATIONS },
	{ "maximum old space", "-Xmx minus -XX:MaxNewSize", .flag = "MaxHeapSize",
	  .minus_flag = "MaxNewSize", .collectors = FIXED_GENERATIONS },
	{ "region", "-XX:G1HeapRegionSize", .flag = "G1HeapRegionSize", .collectors = ONLY(G1) },
	{ "region", "-XX:ShenandoahRegionSize",
	  .static_field = "ShenandoahHeapRegion::RegionSizeBytes", .collectors = ONLY(SHENANDOAH) },
	{ "metaspace GC threshold", "-XX:MetaspaceSize", .flag = "MetaspaceSize" },
	{ "maximum metaspace", "-XX:MaxMetaspaceSize", .flag = "MaxMetaspaceSize" },
	{ "compressed class space", "-XX:CompressedClassSpaceSize",
	  .flag = "CompressedClassSpaceSize", .unless_off = "UseCompressedClassPointers" },
	{ "initial code cache", "-XX:InitialCodeCacheSize", .flag = "InitialCodeCacheSize" },
	{ "maximum code cache", "-XX:ReservedCodeCacheSize", .flag = "ReservedCodeCacheSize" },
	{ "maximum direct memory", "-XX:MaxDirectMemorySize", .flag = "MaxDirectMemorySize",
	  .only_if_set = true },
	{ "thread stack", "-Xss", .flag = "ThreadStackSize", .shift = 10 },
};

/* 0 if the row does not apply, or the JVM leaves the size to the system. */
static uint64_t bytes_of(const struct jvm *jvm, const struct size_row *row)
{
	const struct vmstructs *structs = jvm->structs;
	uint64_t value, less = 0;

	if ((row->collectors && !(row->collectors >> jvm->collector & 1)) ||
	    (row->needs_flag && !vmstructs_flag_is(structs, row->needs_flag, true)) ||
	    (row->unless_off && vmstructs_flag_is(structs, row->unless_off, false)) ||
	    (row->only_if_set && !vmstructs_flag_is_set(structs, row->flag)))
		return 0;
	if (row->static_field)
		return vmstructs_static(structs, row->static_field, &value, sizeof(value)) ? value
											   : 0;
	if (!vmstructs_flag(structs, row->flag, &value) ||
	    (row->minus_flag && !vmstructs_flag(structs, row->minus_flag, &less)) || less > value)
		return 0;
	return (value - less) << row->shift;
}

/* No flag holds the size that the JVM chose. */
static uint64_t large_page_bytes(const struct jvm *jvm)
{
	if (!vmstructs_flag_is(jvm->structs, "UseLargePages", true) &&
	    !vmstructs_flag_is(jvm->structs, "UseTransparentHugePages", true))
		return 0;

	g_autoptr(symbols_t) symbols = symbols_load_mapped(jvm->image, jvm->process, NULL);
	uint64_t address = symbols ? symbols_address(symbols, "_ZL16_large_page_size") : 0, bytes;

	return address && process_read(jvm->process, address, &bytes, sizeof(bytes)) ? bytes : 0;
}

static void add_size(struct record *record, const char *name, const char *option, uint64_t bytes)
{
	if (bytes)
		*RECORD_APPEND(record, record->description.sizes) =
			(struct memory_size){ name, option, { bytes < NO_LIMIT, bytes } };
}

void sizes_describe(const struct jvm *jvm, struct record *record)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		add_size(record, rows[i].name, rows[i].option, bytes_of(jvm, &rows[i]));
	add_size(record, "page", NULL, (uint64_t)sysconf(_SC_PAGESIZE));
	add_size(record, "large page",
		 vmstructs_flag_is(jvm->structs, "UseTransparentHugePages", true)
			 ? "-XX:+UseTransparentHugePages"
			 : "-XX:LargePageSizeInBytes",
		 large_page_bytes(jvm));
}
