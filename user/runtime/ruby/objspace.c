#include "runtime/ruby/objspace.h"

#include "elf/symbols.h"

#define MAX_CODE_SIZE 64
#define RETURN 0xc3

struct code {
	uint64_t address;
	size_t size;
	uint8_t bytes[MAX_CODE_SIZE];
};

static const struct instruction {
	const char *opcode;
	size_t opcode_size;
	size_t operand_size;
	bool from_rip;
	bool loads;
} instructions[] = {
	{ "\xf3\x0f\x1e\xfa", 4, 0, false, false }, /* endbr64 */
	{ "\x55", 1, 0, false, false },		    /* push %rbp */
	{ "\x48\x89\xe5", 3, 0, false, false },	    /* mov %rsp,%rbp */
	{ "\x5d", 1, 0, false, false },		    /* pop %rbp */
	{ "\x48\x8d\x05", 3, 4, true, false },	    /* lea N(%rip),%rax */
	{ "\x48\x8b\x05", 3, 4, true, true },	    /* mov N(%rip),%rax */
	{ "\x48\x8b\x00", 3, 0, false, true },	    /* mov (%rax),%rax */
	{ "\x48\x8b\x80", 3, 4, false, true },	    /* mov N(%rax),%rax */
};

static bool read_code(struct image *image, const struct symbols *symbols, const char *name,
		      struct code *code)
{
	struct symbol symbol;

	code->address = symbols_address(symbols, name);
	if (!code->address || !symbols_at(symbols, code->address, &symbol) ||
	    symbol.size > MAX_CODE_SIZE)
		return false;
	code->size = symbol.size;
	return image_read(image, code->address, code->bytes, code->size);
}

static const struct instruction *instruction_at(const struct code *code, size_t at)
{
	for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
		const struct instruction *each = &instructions[i];

		if (at + each->opcode_size + each->operand_size < code->size &&
		    !memcmp(code->bytes + at, each->opcode, each->opcode_size))
			return each;
	}
	return NULL;
}

/* rb_gc_count() is a chain of loads. The last fetches the count. */
static bool follow_loads(const struct code *code, struct ruby_objspace *way)
{
	const struct instruction *instruction;
	size_t at = 0;

	while ((instruction = instruction_at(code, at))) {
		int32_t operand = 0;

		memcpy(&operand, code->bytes + at + instruction->opcode_size,
		       instruction->operand_size);
		at += instruction->opcode_size + instruction->operand_size;
		if (instruction->from_rip) {
			*way = (struct ruby_objspace){ .root = code->address + at + operand };
			operand = 0;
		}
		if (!instruction->loads)
			continue;
		if (operand < 0 || way->load_count == RUBY_MAX_LOADS)
			return false;
		way->offsets[way->load_count++] = operand;
	}
	if (code->bytes[at] != RETURN || !way->root || way->load_count < 2)
		return false;
	way->count_offset = way->offsets[--way->load_count];
	return true;
}

/* rb_during_gc() returns bit 5 of the flags: movzbl N(%rax),%eax; shr $5,%al. */
static bool find_flags(const struct code *code, struct ruby_objspace *way)
{
	const uint8_t *load = memmem(code->bytes, code->size, "\x0f\xb6\x40", 3);

	if (!load || !memmem(load, code->bytes + code->size - load, "\xc0\xe8\x05", 3))
		return false;
	way->flags_offset = load[3];
	return true;
}

bool objspace_find(struct image *image, struct ruby_objspace *way)
{
	g_autoptr(symbols_t) symbols = symbols_load_exported(image, NULL);
	struct code count = { 0 }, during = { 0 };
	struct ruby_objspace found = { 0 };

	if (!symbols || !read_code(image, symbols, "rb_gc_count", &count) ||
	    !read_code(image, symbols, "rb_during_gc", &during) || !follow_loads(&count, &found) ||
	    !find_flags(&during, &found))
		return false;
	*way = found;
	return true;
}
