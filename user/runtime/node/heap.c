#include "runtime/node/heap.h"

#include "arch/cpu.h"

/* What is looked for comes early in its function. */
#define MAX_CODE_SIZE 1024
#define MAX_RESULTS 8

/* The first two have a parameter in newer versions, and the third is const in those. */
#define START_IN_SAFEPOINT "_ZN2v88internal8GCTracer16StartInSafepointE*"
#define STOP_IN_SAFEPOINT "_ZN2v88internal8GCTracer15StopInSafepointE*"
#define MAX_RESERVED "_ZN*2v88internal4Heap11MaxReservedEv"

/* The start of a function. `bytes` has room for MAX_CODE_SIZE. */
static bool read_function(const struct image *image, const struct symbols *symbols,
			  const char *pattern, uint8_t *bytes, struct code *code)
{
	g_autoptr(GArray) matches = symbols_match(symbols, pattern);

	if (matches->len != 1)
		return false;

	const struct symbol *symbol = &g_array_index(matches, struct symbol, 0);

	*code = (struct code){ symbol->address, bytes, MIN(symbol->size, MAX_CODE_SIZE) };
	return image_read(image, code->address, bytes, code->size);
}

/*
 * StopInSafepoint() begins by storing heap_->SizeOfObjects(). StartInSafepoint() must bear that
 * out, by storing what it has from the same heap in the member before.
 */
static bool find_sizes(const struct image *image, const struct symbols *symbols,
		       struct node_heap *heap)
{
	struct stored_result after, at_start[MAX_RESULTS];
	uint8_t bytes[2][MAX_CODE_SIZE];
	struct code start, stop;

	if (!read_function(image, symbols, START_IN_SAFEPOINT, bytes[0], &start) ||
	    !read_function(image, symbols, STOP_IN_SAFEPOINT, bytes[1], &stop) ||
	    !cpu.stored_results(&stop, &after, 1))
		return false;

	size_t count = cpu.stored_results(&start, at_start, MAX_RESULTS);

	for (size_t i = 0; i < count; i++) {
		const struct stored_result *before = &at_start[i];

		if (before->object_offset != after.object_offset || !before->result_offset ||
		    before->result_offset + offsetof(struct node_sizes, after) !=
			    after.result_offset)
			continue;
		*heap = (struct node_heap){ .sizes_offset = before->result_offset,
					    .heap_offset = before->object_offset };
		return true;
	}
	return false;
}

/* MaxReserved() returns a few times the size of a semi-space, plus the old generation's limit. */
static void find_limit(const struct image *image, const struct symbols *symbols,
		       struct node_heap *heap)
{
	uint8_t bytes[MAX_CODE_SIZE];
	struct load_chain chain;
	struct code code;

	if (!read_function(image, symbols, MAX_RESERVED, bytes, &code) ||
	    !cpu.added_member(&code, &chain) || chain.count > NODE_MAX_LIMIT_LOADS)
		return;
	heap->limit_load_count = chain.count;
	for (size_t i = 0; i < chain.count; i++)
		heap->limit_offsets[i] = chain.offsets[i];
}

bool node_heap_find(const struct image *image, const struct symbols *symbols,
		    struct node_heap *heap, struct error *err)
{
	if (!cpu.stored_results || !cpu.added_member)
		return fail(err, "V8's heap sizes are not read on %s", cpu.name);
	if (!find_sizes(image, symbols, heap))
		return fail(err, "the code of %s does not show where V8 keeps its heap sizes",
			    image_name(image));
	find_limit(image, symbols, heap);
	return true;
}
