#include "arch/x86_64/data_flow.h"

#include "arch/x86_64/operands.h"

#include <glib.h>

enum {
	RAX,
	RDI,
	FIRST_CALLEE_SAVED = 9,
	REGISTER_COUNT = 15,
	NO_REGISTER = REGISTER_COUNT
};

/* Each register's whole name, and then those of its parts. */
static const x86_reg register_names[REGISTER_COUNT][5] = {
	[RAX] = { X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH },
	[RDI] = { X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL },
	{ X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL },
	{ X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH },
	{ X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH },
	{ X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B },
	{ X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B },
	{ X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B },
	{ X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B },
	[FIRST_CALLEE_SAVED] = { X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH },
	{ X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL },
	{ X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B },
	{ X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B },
	{ X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B },
	{ X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B },
};

/* What is known of a 64-bit word. */
struct value {
	enum {
		UNKNOWN,
		GLOBAL,	 /* the variable at `chain.root` */
		MEMBER,	 /* at the end of `chain` from `this`; with no loads, `this` itself */
		RESULT,	 /* of a call whose first argument was that member */
		PRODUCT, /* of some member and a factor */
		SUM,	 /* of such a product and that member */
	} kind;
	struct load_chain chain;
};

struct registers {
	struct value values[REGISTER_COUNT + 1]; /* that of NO_REGISTER stays unknown */
};

static const struct value unknown = { UNKNOWN, { 0 } };
static const struct registers at_method_entry = { .values[RDI].kind = MEMBER };

static size_t whole_register(x86_reg name)
{
	size_t index = 0;

	while (index < REGISTER_COUNT && register_names[index][0] != name)
		index++;
	return index;
}

static void forget(struct registers *registers, x86_reg name)
{
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		for (size_t part = 0; part < G_N_ELEMENTS(register_names[i]); part++)
			if (register_names[i][part] == name)
				registers->values[i] = unknown;
}

static struct value value_of(const struct registers *registers, const cs_insn *instruction,
			     const cs_x86_op *operand)
{
	if (operand->type == X86_OP_REG)
		return registers->values[whole_register(operand->reg)];
	if (operand->type != X86_OP_MEM || operand->size != sizeof(uint64_t) ||
	    operand->mem.index || operand->mem.segment)
		return unknown;
	if (operand->mem.base == X86_REG_RIP)
		return (struct value){ GLOBAL, { .root = global_address(instruction, operand) } };

	struct value value = registers->values[whole_register(operand->mem.base)];

	if (value.kind != MEMBER || operand->mem.disp < 0 || value.chain.count == MAX_CHAINED_LOADS)
		return unknown;
	value.chain.offsets[value.chain.count++] = (uint32_t)operand->mem.disp;
	return value;
}

/* What an instruction with two operands leaves in the first, its destination. */
static struct value outcome_of(const struct registers *registers, const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	const x86_op_mem *sum = &operands[1].mem;
	struct value left = value_of(registers, instruction, &operands[0]);
	struct value right = value_of(registers, instruction, &operands[1]);

	switch (instruction->id) {
	case X86_INS_MOV:
		return right;
	case X86_INS_IMUL:
		if (left.kind == MEMBER || right.kind == MEMBER)
			return (struct value){ .kind = PRODUCT };
		return unknown;
	case X86_INS_LEA: /* as in lea (%rax,%rax,2), which multiplies by 3 */
		if (sum->base == sum->index && !sum->disp &&
		    registers->values[whole_register(sum->base)].kind == MEMBER)
			return (struct value){ .kind = PRODUCT };
		return unknown;
	case X86_INS_ADD:
		if (left.kind == PRODUCT && right.kind == MEMBER)
			return (struct value){ SUM, right.chain };
		if (left.kind == MEMBER && right.kind == PRODUCT)
			return (struct value){ SUM, left.chain };
		return unknown;
	default:
		return unknown;
	}
}

static void follow_call(struct registers *registers)
{
	struct value argument = registers->values[RDI];

	for (size_t i = 0; i < FIRST_CALLEE_SAVED; i++)
		registers->values[i] = unknown;
	if (argument.kind == MEMBER)
		registers->values[RAX] = (struct value){ RESULT, argument.chain };
}

/* Brings the registers up to date with one instruction. False if its effect is not known. */
static bool follow(struct registers *registers, csh decoder, const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	uint8_t read_count, written_count;
	cs_regs read, written;

	if (instruction->id == X86_INS_CALL) {
		follow_call(registers);
		return true;
	}
	if (cs_regs_access(decoder, instruction, read, &read_count, written, &written_count))
		return false;

	bool sets_register = x86->op_count == 2 && x86->operands[0].type == X86_OP_REG;
	size_t destination = sets_register ? whole_register(x86->operands[0].reg) : NO_REGISTER;
	struct value outcome = sets_register ? outcome_of(registers, instruction) : unknown;

	for (size_t i = 0; i < written_count; i++)
		forget(registers, written[i]);
	if (destination != NO_REGISTER && outcome.kind != UNKNOWN)
		registers->values[destination] = outcome;
	return true;
}

/* False unless the instruction moves a register to memory. */
static bool is_store(const struct registers *registers, const cs_insn *instruction,
		     struct value *what, struct value *where)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;

	if (instruction->id != X86_INS_MOV || operands[0].type != X86_OP_MEM)
		return false;
	*where = value_of(registers, instruction, &operands[0]);
	*what = value_of(registers, instruction, &operands[1]);
	return true;
}

struct copy_search {
	struct registers registers;
	uint64_t from, to;
};

static bool seek_copy(csh decoder, const cs_insn *instruction, void *context)
{
	struct copy_search *search = context;
	struct value what, where;

	if (is_store(&search->registers, instruction, &what, &where) && what.kind == GLOBAL &&
	    where.kind == GLOBAL) {
		search->from = what.chain.root;
		search->to = where.chain.root;
		return false;
	}
	return instruction->id != X86_INS_CALL && follow(&search->registers, decoder, instruction);
}

bool x86_first_copy(const struct code *function, uint64_t *from, uint64_t *to)
{
	struct copy_search search = { 0 };

	disassemble(function, seek_copy, &search);
	*from = search.from;
	*to = search.to;
	return search.from && search.to;
}

struct address_search {
	uint64_t address;
	bool found;
};

static bool seek_address(csh decoder G_GNUC_UNUSED, const cs_insn *instruction, void *context)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	struct address_search *search = context;

	search->found = instruction->id == X86_INS_LEA &&
			global_address(instruction, &operands[1]) == search->address;
	return !search->found;
}

bool x86_takes_address(const struct code *function, uint64_t address)
{
	struct address_search search = { address, false };

	disassemble(function, seek_address, &search);
	return address && search.found;
}

struct result_search {
	struct registers registers;
	struct stored_result *results;
	size_t count, room;
};

static bool seek_results(csh decoder, const cs_insn *instruction, void *context)
{
	struct result_search *search = context;
	struct value what, where;

	if (search->count == search->room)
		return false;
	if (is_store(&search->registers, instruction, &what, &where) && what.kind == RESULT &&
	    what.chain.count == 1 && where.kind == MEMBER && where.chain.count == 1)
		search->results[search->count++] =
			(struct stored_result){ what.chain.offsets[0], where.chain.offsets[0] };
	return follow(&search->registers, decoder, instruction);
}

size_t x86_stored_results(const struct code *method, struct stored_result *out, size_t room)
{
	struct result_search search = { at_method_entry, out, 0, room };

	disassemble(method, seek_results, &search);
	return search.count;
}

struct return_search {
	struct registers registers;
	struct value returned;
};

static bool seek_return(csh decoder, const cs_insn *instruction, void *context)
{
	struct return_search *search = context;

	if (instruction->id == X86_INS_RET) {
		search->returned = search->registers.values[RAX];
		return false;
	}
	return !cs_insn_group(decoder, instruction, CS_GRP_JUMP) &&
	       follow(&search->registers, decoder, instruction);
}

bool x86_added_member(const struct code *method, struct load_chain *out)
{
	struct return_search search = { at_method_entry, unknown };

	disassemble(method, seek_return, &search);
	*out = search.returned.chain;
	return search.returned.kind == SUM && out->count;
}
