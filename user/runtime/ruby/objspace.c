#include "runtime/ruby/objspace.h"

#include "arch/cpu.h"
#include "elf/symbols.h"

#define MAX_CODE_SIZE 64
/* rb_during_gc() returns this bit of the collector's flags. */
#define DURING_GC_BIT 5

/* `bytes` has room for MAX_CODE_SIZE. */
static bool read_function(struct image *image, const struct symbols *symbols, const char *name,
			  uint8_t *bytes, struct code *code)
{
	struct symbol symbol;
	uint64_t address = symbols_address(symbols, name);

	if (!address || !symbols_at(symbols, address, &symbol) || symbol.size > MAX_CODE_SIZE)
		return false;
	*code = (struct code){ address, bytes, symbol.size };
	return image_read(image, address, bytes, symbol.size);
}

bool objspace_find(struct image *image, struct ruby_objspace *way)
{
	g_autoptr(symbols_t) symbols = symbols_load_exported(image, NULL);
	uint8_t bytes[2][MAX_CODE_SIZE];
	struct code count, during;
	struct load_chain chain;

	if (!symbols || !cpu.load_chain || !cpu.flag_offset ||
	    !read_function(image, symbols, "rb_gc_count", bytes[0], &count) ||
	    !read_function(image, symbols, "rb_during_gc", bytes[1], &during) ||
	    !cpu.load_chain(&count, &chain) || chain.count < 2 || chain.count > RUBY_MAX_LOADS)
		return false;

	int flags_offset = cpu.flag_offset(&during, DURING_GC_BIT);

	if (flags_offset < 0)
		return false;
	/* All loads but the last lead to the collector's state. The last fetches the count. */
	*way = (struct ruby_objspace){ .root = chain.root,
				       .load_count = chain.count - 1,
				       .count_offset = chain.offsets[chain.count - 1],
				       .flags_offset = flags_offset };
	for (size_t i = 0; i < way->load_count; i++)
		way->offsets[i] = chain.offsets[i];
	return true;
}
