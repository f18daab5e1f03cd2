#include "runtime/hotspot/code_cache.h"

#define FREE_SEGMENT 0xff
#define MAX_SEGMENT_SHIFT 16
#define MAX_SEGMENT_HOPS 4096
#define MAX_INLINING_DEPTH 256

static bool find_blob_fields(const struct vmstructs *structs, struct code_cache *cache,
			     struct error *err)
{
	const struct wanted_field common[] = {
		{ "HeapBlock::Header::_used", &cache->block_used },
		{ "PcDesc::_pc_offset", &cache->place_pc },
		{ "PcDesc::_scope_decode_offset", &cache->place_scope },
		{ "CodeBlob::_name", &cache->name },
		{ "CodeBlob::_frame_size", &cache->frame_words },
		{ "nmethod::_stub_offset", &cache->stubs },
		{ "nmethod::_orig_pc_offset", &cache->original_pc },
		{ "nmethod::_scopes_pcs_offset", &cache->places },
		{ 0 },
	};
	const struct wanted_field by_style[][8] = {
		[BLOB_OFFSETS] = {
			{ "nmethod::_method", &cache->method },
			{ "CodeBlob::_code_offset", &cache->code },
			{ "nmethod::_dependencies_offset", &cache->places_end },
			{ "nmethod::_scopes_data_offset", &cache->scopes },
			{ "nmethod::_metadata_offset", &cache->metadata },
		},
		[BLOB_POINTERS] = {
			{ "CompiledMethod::_method", &cache->method },
			{ "CodeBlob::_code_begin", &cache->code },
			{ "nmethod::_dependencies_offset", &cache->places_end },
			{ "CompiledMethod::_scopes_data_begin", &cache->scopes },
			{ "nmethod::_metadata_offset", &cache->metadata },
		},
		[BLOB_SPLIT] = {
			{ "nmethod::_method", &cache->method },
			{ "CodeBlob::_code_offset", &cache->code },
			{ "nmethod::_scopes_data_offset", &cache->places_end },
			{ "nmethod::_scopes_data_offset", &cache->scopes },
			{ "CodeBlob::_relocation_size", &cache->metadata },
			{ "nmethod::_immutable_data", &cache->immutable_data },
			{ "CodeBlob::_mutable_data", &cache->mutable_data },
		},
	};
	const struct wanted_field sizes[] = {
		{ "HeapBlock", &cache->block_header_bytes },
		{ "PcDesc", &cache->place_bytes },
		{ 0 },
	};

	return vmstructs_fields(structs, common, err) &&
	       vmstructs_fields(structs, by_style[cache->style], err) &&
	       vmstructs_sizes(structs, sizes, err);
}

/* The heaps are reserved once, as the JVM starts. JDK 8 has one, and no list of them. */
static bool find_heaps(const struct jvm *jvm, struct code_cache *cache, struct error *err)
{
	uint64_t list, data, memory, map, shift, low, high, count = 1;
	bool single = vmstructs_field(jvm->structs, "CodeCache::_heap", &list);
	const struct wanted_field fields[] = {
		{ single ? "CodeCache::_heap" : "CodeCache::_heaps", &list },
		{ "GrowableArray<int>::_data", &data },
		{ "CodeHeap::_memory", &memory },
		{ "CodeHeap::_segmap", &map },
		{ "CodeHeap::_log2_segment_size", &shift },
		{ "VirtualSpace::_low_boundary", &low },
		{ "VirtualSpace::_high_boundary", &high },
		{ 0 },
	};
	g_auto(peek_t) peek = peek_begin(jvm->process);

	if (!vmstructs_fields(jvm->structs, fields, err))
		return false;
	if (!single) {
		uint64_t array = peek_word(&peek, list);

		count = (uint64_t)peek_int(&peek, array);
		list = peek_word(&peek, array + data);
	}
	cache->heap_count = MIN(count, MAX_CODE_HEAPS);
	for (size_t i = 0; i < cache->heap_count; i++) {
		uint64_t heap = peek_word(&peek, list + i * sizeof(heap));

		cache->heaps[i] = (struct code_heap){
			peek_word(&peek, heap + memory + low),
			peek_word(&peek, heap + memory + high),
			peek_word(&peek, heap + map + low),
			(uint64_t)peek_int(&peek, heap + shift),
		};
		peek.failed |= cache->heaps[i].segment_shift > MAX_SEGMENT_SHIFT;
	}
	return (!peek.failed && cache->place_bytes) ||
	       fail(err, "this JVM's code cache is not laid out as expected");
}

bool code_cache_find(const struct jvm *jvm, enum blob_style style, struct code_cache *cache,
		     struct error *err)
{
	cache->style = style;
	return find_blob_fields(jvm->structs, cache, err) && find_heaps(jvm, cache, err);
}

/* Each segment's byte in the map says how far back to go towards its block's first. */
static uint64_t block_at(struct peek *peek, const struct code_heap *heap, uint64_t pc)
{
	uint64_t segment = (pc - heap->start) >> heap->segment_shift;

	for (int hops = 0; hops < MAX_SEGMENT_HOPS; hops++) {
		uint64_t back = peek_number(peek, heap->segment_map + segment, 1);

		if (back == FREE_SEGMENT || back > segment)
			break;
		if (!back)
			return heap->start + (segment << heap->segment_shift);
		segment -= back;
	}
	return 0;
}

uint64_t code_blob_at(struct peek *peek, const struct code_cache *cache, uint64_t pc)
{
	for (size_t i = 0; i < cache->heap_count; i++) {
		const struct code_heap *heap = &cache->heaps[i];
		uint64_t block = pc >= heap->start && pc < heap->end ? block_at(peek, heap, pc) : 0;

		if (block && peek_number(peek, block + cache->block_used, 1) == 1)
			return block + cache->block_header_bytes;
	}
	return 0;
}

static bool is_named(struct peek *peek, uint64_t address, const char *name)
{
	do
		if (peek_number(peek, address++, 1) != (uint8_t)*name)
			return false;
	while (*name++);
	return true;
}

uint64_t code_blob_method(struct peek *peek, const struct code_cache *cache, uint64_t blob)
{
	uint64_t name = peek_word(peek, blob + cache->name), method;

	if (!is_named(peek, name, "nmethod") && !is_named(peek, name, "native nmethod"))
		return 0;
	method = peek_word(peek, blob + cache->method);
	peek->failed |= !method; /* it has been unloaded */
	return method;
}

struct blob_parts {
	uint64_t code, places, places_end, scopes, metadata;
};

static struct blob_parts parts_of(struct peek *peek, const struct code_cache *cache, uint64_t blob)
{
	bool split = cache->style == BLOB_SPLIT, pointers = cache->style == BLOB_POINTERS;
	uint64_t immutable = split ? peek_word(peek, blob + cache->immutable_data) : blob;
	uint64_t mutable = split ? peek_word(peek, blob + cache->mutable_data) : blob;

	return (struct blob_parts){
		.code = pointers ? peek_word(peek, blob + cache->code)
				 : blob + peek_int(peek, blob + cache->code),
		.places = immutable + peek_int(peek, blob + cache->places),
		.places_end = immutable + peek_int(peek, blob + cache->places_end),
		.scopes = pointers ? peek_word(peek, blob + cache->scopes)
				   : immutable + peek_int(peek, blob + cache->scopes),
		.metadata = mutable + peek_int(peek, blob + cache->metadata),
	};
}

/* Where the innermost scope at `pc` is among the scopes, or 0. The places are sorted by pc. */
static uint32_t scope_at(struct peek *peek, const struct code_cache *cache,
			 const struct blob_parts *parts, uint64_t pc)
{
	uint64_t low = 0, high = (parts->places_end - parts->places) / cache->place_bytes;
	int64_t wanted = (int64_t)(pc - parts->code);

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		uint64_t place = parts->places + middle * cache->place_bytes;
		int64_t offset = peek_int(peek, place + cache->place_pc);

		if (offset == wanted)
			return (uint32_t)peek_int(peek, place + cache->place_scope);
		if (offset < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return 0;
}

bool code_blob_scopes(struct peek *peek, const struct code_cache *cache,
		      const struct method_layout *methods, uint64_t blob, uint64_t pc,
		      GArray *scopes)
{
	struct blob_parts parts = parts_of(peek, cache, blob);
	uint32_t offset = scope_at(peek, cache, &parts, pc);
	unsigned int excluded = methods->excluded_bytes;
	struct scope scope = { 0 };

	/* Each begins with its caller's offset, its method's number from 1, and its bci + 1. */
	for (int depth = 0; offset && depth < MAX_INLINING_DEPTH; depth++) {
		uint64_t at = parts.scopes + offset, number;

		offset = peek_compressed(peek, &at, excluded);
		number = peek_compressed(peek, &at, excluded);
		scope.method = peek_word(peek, parts.metadata + (number - 1) * sizeof(uint64_t));
		scope.bci = (int64_t)peek_compressed(peek, &at, excluded) - 1;
		scope.bci = MAX(scope.bci, 0); /* -1 is the method's entry */
		g_array_append_val(scopes, scope);
	}
	return !offset && !peek->failed && scope.method == peek_word(peek, blob + cache->method);
}
