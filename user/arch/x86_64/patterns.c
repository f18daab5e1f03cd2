#include "arch/x86_64/patterns.h"

#include <glib.h>
#include <string.h>

#define RETURN 0xc3
#define LEA_BYTES 7

int64_t x86_returned_constant(const struct code *function)
{
	const uint8_t *code = function->bytes;
	uint32_t word;

	/* Before it there may be endbr64, push %rbp and mov %rsp,%rbp, which hold no such byte. */
	for (size_t at = 0; at + 1 + sizeof(word) <= function->size && code[at] != RETURN; at++) {
		if (code[at] == 0x31 && code[at + 1] == 0xc0) /* xor %eax,%eax */
			return 0;
		if (code[at] == 0xb8) { /* mov $N,%eax */
			memcpy(&word, code + at + 1, sizeof(word));
			return word;
		}
	}
	return -1;
}

/* lea N(%rip),REG */
uint64_t x86_loaded_address(const struct code *code)
{
	const uint8_t *bytes = code->bytes;
	int32_t displacement;

	if (code->size < LEA_BYTES || bytes[0] != 0x48 || bytes[1] != 0x8d ||
	    (bytes[2] & 0xc7) != 0x05)
		return 0;
	memcpy(&displacement, bytes + 3, sizeof(displacement));
	return code->address + LEA_BYTES + (uint64_t)displacement;
}

/* cmp $LAST,%edi, and soon after it a lea of the table. */
uint64_t x86_jump_table(const struct code *function, uint64_t *last_case)
{
	const uint8_t *compare = memmem(function->bytes, function->size, "\x83\xff", 2);
	size_t at = compare ? (size_t)(compare - function->bytes) : function->size;
	uint64_t table = 0;

	for (; at < function->size && !table; at++)
		table = x86_loaded_address(&(struct code){
			function->address + at, function->bytes + at, function->size - at });
	if (table)
		*last_case = compare[2];
	return table;
}

/* All that a chain of loads may hold. */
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

bool x86_load_chain(const struct code *function, struct load_chain *out)
{
	const struct instruction *instruction;
	size_t at = 0;

	*out = (struct load_chain){ 0 };
	while ((instruction = instruction_at(function, at))) {
		int32_t operand = 0;

		memcpy(&operand, function->bytes + at + instruction->opcode_size,
		       instruction->operand_size);
		at += instruction->opcode_size + instruction->operand_size;
		if (instruction->from_rip) {
			*out = (struct load_chain){ .root = function->address + at + operand };
			operand = 0;
		}
		if (!instruction->loads)
			continue;
		if (operand < 0 || out->count == MAX_CHAINED_LOADS)
			return false;
		out->offsets[out->count++] = operand;
	}
	return out->root && function->bytes[at] == RETURN;
}

/* movzbl N(%rax),%eax, and then shr $BIT,%al. */
int x86_flag_offset(const struct code *function, unsigned int bit)
{
	const uint8_t shift[] = { 0xc0, 0xe8, (uint8_t)bit };
	const uint8_t *load = memmem(function->bytes, function->size, "\x0f\xb6\x40", 3);

	if (!load || !memmem(load, function->bytes + function->size - load, shift, sizeof(shift)))
		return -1;
	return load[3];
}

/* The longest instruction that is looked at, so that one at the end can be read as zeroes. */
#define PADDING 16

enum {
	LOCK = 0xf0,
	REX_WIDE = 0x48,
	REX_REGISTER = 0x04,
	REX_BASE = 0x01,
	LEA = 0x8d,
	MODE_DISPLACEMENT_8 = 1,
	MODE_DISPLACEMENT_32 = 2,
	BASE_IN_SIB = 4,
};

static const uint8_t cmpxchg[] = { 0x0f, 0xb1 };

struct operands {
	unsigned int reg, base;
	uint32_t displacement;
};

static bool is_wide(uint8_t rex)
{
	return (rex & 0xf8) == REX_WIDE;
}

static struct operands operands_at(uint8_t rex, const uint8_t *modrm)
{
	unsigned int mode = *modrm >> 6;
	bool has_sib = (*modrm & 7) == BASE_IN_SIB;
	struct operands operands = {
		.reg = (*modrm >> 3 & 7) | (rex & REX_REGISTER ? 8 : 0),
		.base = (modrm[has_sib] & 7) | (rex & REX_BASE ? 8 : 0),
	};

	if (mode == MODE_DISPLACEMENT_32)
		memcpy(&operands.displacement, modrm + 1 + has_sib, sizeof(uint32_t));
	else if (mode == MODE_DISPLACEMENT_8)
		operands.displacement = modrm[1 + has_sib];
	return operands;
}

/* The address is either in the instruction, or in a register that a `lea` has set. */
uint32_t x86_swapped_offset(const struct code *function)
{
	g_autofree uint8_t *code = g_malloc0(function->size + PADDING);
	uint32_t loaded[16] = { 0 }, found = 0;

	memcpy(code, function->bytes, function->size);
	for (const uint8_t *at = code; at < code + function->size; at++) {
		struct operands operands;
		uint32_t offset;

		if (is_wide(at[0]) && at[1] == LEA) {
			operands = operands_at(at[0], at + 2);
			loaded[operands.reg] = operands.displacement;
		}
		if (at[0] != LOCK || !is_wide(at[1]) ||
		    memcmp(at + 2, cmpxchg, sizeof(cmpxchg)) != 0)
			continue;
		operands = operands_at(at[1], at + 2 + sizeof(cmpxchg));
		offset = operands.displacement ? operands.displacement : loaded[operands.base];
		if (found && found != offset)
			return 0;
		found = offset;
	}
	return found;
}
