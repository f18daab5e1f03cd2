/*
 * The data of a tiny JDK 17: VMStructs, flags, a code cache, and a stack with an interpreted and a
 * compiled frame. It is never run. Its .data is the seed of fuzz_hotspot.c.
 */
#include "abi/hotspot_stacks.h"

#include <stddef.h>
#include <stdint.h>

#define AT(object) ((uint64_t)(&(object)))
#define WORDS(...) ((uint64_t)(uint64_t[]){ __VA_ARGS__ })
#define SYMBOL(text) ((uint64_t)(struct symbol[]){ { sizeof(text) - 1, text } })

struct symbol {
	uint16_t length;
	char body[22];
};

/* Each ConstMethod has eight bytecodes and a table of lines. */
static uint64_t class[2] = { SYMBOL("a/B+0x1"), 1 };
static uint64_t pool[] = { AT(class), SYMBOL("run"), SYMBOL("B.java") };
static uint64_t constant[] = { AT(pool), 0, 8, 1, 0, 0x0905ff0a };
static uint64_t method[] = { AT(constant), 0 };

/* Three blocks of 128 bytes: the interpreter, the call stub and a compiled method. */
static uint8_t scopes[] = { 0, 0, 1, 3 };
static uint64_t code[3][16] = {
	{ 1 },
	{ 1 },
	{ 1, (uint64_t) "nmethod", 2, 120, 0, 80, 88, AT(method), AT(code[2][14]), AT(scopes), 48,
	  1ULL << 32 },
};
static uint64_t heap[] = { AT(code), AT(code[3]), WORDS(0), 0, 7 };

/* As much of a struct stack_copy as is used. */
struct {
	uint64_t sp, pc, fp, address, size, words[20];
} stack = { 0x1000,
	    AT(code[2][14]),
	    0,
	    0x1000,
	    sizeof(stack.words),
	    { 0x1050, AT(code[0][2]), AT(constant[4]) + 2, [7] = AT(method), [10] = 0x1090,
	      AT(code[1][2]), 0x1068 } };

static uint64_t flags[][4] = {
	{ (uint64_t) "UseSerialGC", WORDS(1), 1, 0 },
	{ (uint64_t) "UsePerfData", WORDS(1), 0, 0 },
	{ (uint64_t) "MaxHeapSize", WORDS(1 << 26), 1, 6 },
};
static struct {
	int32_t head[5];
	char name[28];
	uint64_t value;
} counter = { { 56, 20, 0, 0, 48 }, "sun.rt.createVmEndTime", 1 };

/* A second seed has an empty range where adding to an address wraps around. */
#ifdef WRAPPING
#define COUNTERS_START UINT64_MAX
#define COUNTERS_BYTES 0
#else
#define COUNTERS_START AT(counter)
#define COUNTERS_BYTES sizeof(counter)
#endif

static struct field {
	const char *type, *name;
	uint64_t value;
} fields[] = {
	{ "JVMFlag", "flags", WORDS(AT(flags)) },
	{ "JVMFlag", "numFlags", WORDS(3) },
	{ "JVMFlag", "_name", 0 },
	{ "JVMFlag", "_addr", 8 },
	{ "JVMFlag", "_flags", 16 },
	{ "JVMFlag", "_type", 24 },
	{ "Threads", "_number_of_threads", WORDS(2) },
	{ "Abstract_VM_Version", "_vm_major_version", WORDS(17) },
	{ "Abstract_VM_Version", "_s_vm_release", WORDS((uint64_t)(char[]){ "17.0.1" }) },
	{ "Arguments", "_java_command", WORDS((uint64_t)(char[]){ "a/b.jar c" }) },
	{ "PerfMemory", "_start", WORDS(COUNTERS_START) },
	{ "PerfMemory", "_top", WORDS(COUNTERS_START + COUNTERS_BYTES) },
	{ "Universe", "_collectedHeap", WORDS(WORDS(WORDS(WORDS(8, 16)))) },
	{ "SerialHeap", "_old_gen", 0 },
	{ "TenuredGeneration", "_the_space", 0 },
	{ "Space", "_bottom", 0 },
	{ "ContiguousSpace", "_top", 8 },
	{ "Method", "_constMethod", 0 },
	{ "Method", "_access_flags", 8 },
	{ "ConstMethod", "_constants", 0 },
	{ "ConstMethod", "_name_index", 8 },
	{ "ConstMethod", "_code_size", 16 },
	{ "ConstMethod", "_flags", 24 },
	{ "ConstantPool", "_pool_holder", 0 },
	{ "Klass", "_name", 0 },
	{ "InstanceKlass", "_source_file_name_index", 8 },
	{ "Symbol", "_length", 0 },
	{ "Symbol", "_body", 2 },
	{ "HeapBlock::Header", "_used", 0 },
	{ "PcDesc", "_pc_offset", 0 },
	{ "PcDesc", "_scope_decode_offset", 4 },
	{ "CodeBlob", "_name", 0 },
	{ "CodeBlob", "_frame_size", 8 },
	{ "nmethod", "_stub_offset", 16 },
	{ "nmethod", "_orig_pc_offset", 24 },
	{ "nmethod", "_scopes_pcs_offset", 32 },
	{ "nmethod", "_dependencies_offset", 40 },
	{ "CompiledMethod", "_method", 48 },
	{ "CodeBlob", "_code_begin", 56 },
	{ "CompiledMethod", "_scopes_data_begin", 64 },
	{ "nmethod", "_metadata_offset", 72 },
	{ "CodeCache", "_heaps", WORDS(WORDS(1, WORDS(AT(heap)))) },
	{ "GrowableArray<int>", "_data", 8 },
	{ "CodeHeap", "_memory", 0 },
	{ "CodeHeap", "_segmap", 16 },
	{ "CodeHeap", "_log2_segment_size", 32 },
	{ "VirtualSpace", "_low_boundary", 0 },
	{ "VirtualSpace", "_high_boundary", 8 },
	{ "AbstractInterpreter", "_code", WORDS(WORDS(AT(code[0][1]), 64)) },
	{ "StubQueue", "_stub_buffer", 0 },
	{ "StubQueue", "_buffer_limit", 8 },
	{ "StubRoutines", "_call_stub_return_address", WORDS(AT(code[1][2])) },
	{ "JavaCallWrapper", "_anchor", 0 },
	{ "JavaThread", "_stack_base", 0 },
	{ "JavaThread", "_stack_size", 8 },
	{ "JavaThread", "_anchor", 16 },
	{ "JavaFrameAnchor", "_last_Java_sp", 0 },
	{ "JavaFrameAnchor", "_last_Java_pc", 8 },
	{ "JavaFrameAnchor", "_last_Java_fp", 16 },
	{ 0 },
};

static struct number {
	const char *name;
	uint64_t value;
} sizes[] = { { "JVMFlag", 32 },  { "ConstantPool", 8 }, { "ConstMethod", 32 },
	      { "HeapBlock", 8 }, { "PcDesc", 8 },	 { 0 } };

/* A field's offset and address share a column, so it does not matter whether it is static. */
uint64_t gHotSpotVMStructs = AT(fields), gHotSpotVMStructEntryArrayStride = sizeof(struct field),
	 gHotSpotVMStructEntryTypeNameOffset = 0, gHotSpotVMStructEntryFieldNameOffset = 8,
	 gHotSpotVMStructEntryIsStaticOffset = 16, gHotSpotVMStructEntryOffsetOffset = 16,
	 gHotSpotVMStructEntryAddressOffset = 16;

uint64_t gHotSpotVMTypes = AT(sizes), gHotSpotVMTypeEntryArrayStride = sizeof(struct number),
	 gHotSpotVMTypeEntryTypeNameOffset = 0, gHotSpotVMTypeEntrySizeOffset = 8;

int main(void)
{
	return 0;
}
