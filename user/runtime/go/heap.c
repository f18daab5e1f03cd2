#include "runtime/go/heap.h"

#include "arch/cpu.h"

/* What is looked for comes early in its function. */
#define MAX_CODE_SIZE 512

/* The start of a function. `bytes` has room for MAX_CODE_SIZE. */
static bool read_function(const struct image *image, const struct pclntab *table, uint64_t text,
			  const char *name, uint8_t *bytes, struct code *code)
{
	uint32_t entry;

	if (!pclntab_find(table, name, &entry))
		return false;
	*code = (struct code){ text + entry, bytes,
			       MIN(pclntab_size(table, entry), MAX_CODE_SIZE) };
	return image_read(image, code->address, bytes, code->size);
}

/*
 * gcMarkTermination() begins with `work.heap1 = gcController.heapLive`, which gives both variables.
 * gcinit() must then bear out the address of gcController, as it passes that to a method.
 */
bool go_heap_find(const struct image *image, const struct pclntab *table, uint64_t text,
		  const struct pacer_layout *pacer, struct go_heap *heap, struct error *err)
{
	uint8_t bytes[2][MAX_CODE_SIZE];
	struct code termination, init;
	uint64_t live_at, heap1_at;

	if (!cpu.first_copy || !cpu.takes_address)
		return fail(err, "Go's heap sizes are not read on %s", cpu.name);
	if (!pacer)
		return fail(err, "where this Go keeps its heap sizes is not known");
	if (!read_function(image, table, text, "runtime.gcMarkTermination", bytes[0],
			   &termination) ||
	    !read_function(image, table, text, "runtime.gcinit", bytes[1], &init) ||
	    !cpu.first_copy(&termination, &live_at, &heap1_at) ||
	    !cpu.takes_address(&init, live_at - pacer->live_offset))
		return fail(err,
			    "the code of %s does not show where Go keeps its heap sizes; it may "
			    "have been built without inlining",
			    image_name(image));

	uint64_t pacer_at = live_at - pacer->live_offset;

	*heap = (struct go_heap){
		.sizes_at = heap1_at - offsetof(struct go_cycle_sizes, at_mark_end),
		.marked_at = pacer_at + pacer->marked_offset,
		.limit_at = pacer->limit_offset ? pacer_at + pacer->limit_offset : 0,
	};
	return true;
}

uint64_t go_heap_limit_bytes(const struct process *process, const struct go_heap *heap)
{
	uint64_t bytes;

	if (!heap->limit_at || !process_read(process, heap->limit_at, &bytes, sizeof(bytes)))
		return 0;
	return bytes < GO_NO_LIMIT ? bytes : 0;
}
