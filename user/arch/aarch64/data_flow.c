#include "arch/aarch64/data_flow.h"

#include "arch/disassembler.h"

#include <string.h>

/* x0 to x28. The last two hold the frame pointer and the return address. */
#define REGISTER_COUNT 29
#define NO_REGISTER REGISTER_COUNT

struct value {
	enum {
		UNKNOWN,
		PAGE,	 /* the start of the 4K that a variable lies in */
		ADDRESS, /* of a variable */
		GLOBAL,	 /* the 64-bit variable at `address` */
	} kind;
	uint64_t address;
};

struct search {
	struct value registers[REGISTER_COUNT + 1]; /* that of NO_REGISTER stays unknown */
	uint64_t from, to;			    /* of a copy */
	uint64_t wanted_address;
	bool found;
};

static const struct value unknown = { UNKNOWN, 0 };

static size_t whole_register(unsigned int name)
{
	return name >= ARM64_REG_X0 && name <= ARM64_REG_X28 ? name - ARM64_REG_X0 : NO_REGISTER;
}

/* The register that a name means all of, or the lower half of. */
static size_t any_register(unsigned int name)
{
	return name >= ARM64_REG_W0 && name <= ARM64_REG_W28 ? name - ARM64_REG_W0
							     : whole_register(name);
}

/* The address in a load's or store's operands like x0, [x1, #8]; or 0. */
static uint64_t accessed_address(const struct search *search, const cs_arm64 *access)
{
	const cs_arm64_op *memory = &access->operands[1];

	if (access->op_count != 2 || access->writeback || memory->type != ARM64_OP_MEM ||
	    memory->mem.index)
		return 0;

	struct value base = search->registers[whole_register(memory->mem.base)];

	return base.kind == PAGE || base.kind == ADDRESS
		       ? base.address + (uint64_t)(int64_t)memory->mem.disp
		       : 0;
}

/* What an instruction leaves in its first operand, if that is a whole register. */
static struct value outcome_of(const struct search *search, const cs_insn *instruction)
{
	const cs_arm64 *arm64 = &instruction->detail->arm64;
	const cs_arm64_op *operands = arm64->operands;
	struct value page;
	uint64_t address;

	switch (instruction->id) {
	case ARM64_INS_ADRP:
		return (struct value){ PAGE, (uint64_t)operands[1].imm };
	case ARM64_INS_ADD:
		page = search->registers[whole_register(operands[1].reg)];
		if (page.kind != PAGE || operands[2].type != ARM64_OP_IMM ||
		    operands[2].shift.value)
			return unknown;
		return (struct value){ ADDRESS, page.address + (uint64_t)operands[2].imm };
	case ARM64_INS_LDR:
	case ARM64_INS_LDAR:
		address = accessed_address(search, arm64);
		return address ? (struct value){ GLOBAL, address } : unknown;
	default:
		return unknown;
	}
}

static bool is_call(const cs_insn *instruction)
{
	return instruction->id == ARM64_INS_BL || instruction->id == ARM64_INS_BLR;
}

/* Brings the registers up to date with one instruction, and returns what it has put in one. */
static struct value follow(struct search *search, csh decoder, const cs_insn *instruction)
{
	uint8_t read_count, written_count;
	cs_regs read, written;

	if (instruction->id == ARM64_INS_INVALID || is_call(instruction) ||
	    cs_regs_access(decoder, instruction, read, &read_count, written, &written_count)) {
		memset(search->registers, 0, sizeof(search->registers));
		return unknown;
	}

	const cs_arm64_op *first = instruction->detail->arm64.operands;
	size_t destination = first->type == ARM64_OP_REG ? whole_register(first->reg) : NO_REGISTER;
	struct value outcome =
		destination == NO_REGISTER ? unknown : outcome_of(search, instruction);

	for (size_t i = 0; i < written_count; i++)
		search->registers[any_register(written[i])] = unknown;
	if (outcome.kind != UNKNOWN)
		search->registers[destination] = outcome;
	return outcome;
}

static bool seek_copy(csh decoder, const cs_insn *instruction, void *context)
{
	struct search *search = context;

	if (instruction->id == ARM64_INS_STR) {
		const cs_arm64 *store = &instruction->detail->arm64;
		struct value what = search->registers[whole_register(store->operands[0].reg)];

		search->from = what.address;
		search->to = accessed_address(search, store);
		search->found = what.kind == GLOBAL && search->to;
	}
	follow(search, decoder, instruction);
	return !search->found && !is_call(instruction);
}

bool arm64_first_copy(const struct code *function, uint64_t *from, uint64_t *to)
{
	struct search search = { 0 };

	disassemble(function, seek_copy, &search);
	*from = search.from;
	*to = search.to;
	return search.found;
}

static bool seek_address(csh decoder, const cs_insn *instruction, void *context)
{
	struct search *search = context;
	struct value outcome = follow(search, decoder, instruction);

	search->found = outcome.kind == ADDRESS && outcome.address == search->wanted_address;
	return !search->found;
}

bool arm64_takes_address(const struct code *function, uint64_t address)
{
	struct search search = { .wanted_address = address };

	disassemble(function, seek_address, &search);
	return search.found;
}
