#include "arch/x86_64/xrefs.h"

#include "arch/x86_64/operands.h"

#include <string.h>

static void add(GArray *xrefs, const cs_insn *instruction, enum xref_kind kind, uint64_t target,
		size_t size)
{
	struct xref xref = { kind, target, instruction->address, size };

	g_array_append_val(xrefs, xref);
}

static void add_call(GArray *xrefs, const cs_insn *instruction)
{
	const cs_x86_op *callee = instruction->detail->x86.operands;

	if (callee->type == X86_OP_IMM)
		add(xrefs, instruction, XREF_CALL, (uint64_t)callee->imm, 0);
	else if (callee->type == X86_OP_MEM && callee->mem.base != X86_REG_RIP &&
		 !callee->mem.index)
		add(xrefs, instruction, XREF_VIRTUAL_CALL, (uint64_t)callee->mem.disp, 0);
}

static void add_variables(GArray *xrefs, const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;

	for (const cs_x86_op *each = x86->operands; each < x86->operands + x86->op_count; each++) {
		uint64_t address = global_address(instruction, each);

		if (address && instruction->id == X86_INS_LEA)
			add(xrefs, instruction, XREF_ADDRESS, address, 0);
		else if (address)
			add(xrefs, instruction, each->access & CS_AC_WRITE ? XREF_WRITE : XREF_READ,
			    address, each->size);
	}
}

static bool add_xrefs(csh decoder, const cs_insn *instruction, void *xrefs)
{
	const cs_x86_op *first = instruction->detail->x86.operands;

	if (instruction->id == X86_INS_CALL)
		add_call(xrefs, instruction);
	else if (instruction->id == X86_INS_RET)
		add(xrefs, instruction, XREF_JUMP, 0, 0);
	else if (cs_insn_group(decoder, instruction, CS_GRP_JUMP))
		add(xrefs, instruction, XREF_JUMP,
		    first->type == X86_OP_IMM ? (uint64_t)first->imm : 0, 0);
	else
		add_variables(xrefs, instruction);
	return true;
}

bool x86_list_xrefs(const struct code *function, GArray *out)
{
	return disassemble(function, add_xrefs, out);
}

/*
 * Such an instruction ends in 32 bits that hold the offset into the table, or the target's distance
 * from that end. So this misses a write of a constant, and a call through the table's first 128
 * bytes.
 */
size_t x86_seek_xref(const struct code *code, size_t start, const struct xref *like)
{
	bool is_relative = like->kind != XREF_VIRTUAL_CALL;
	uint32_t word, wanted = (uint32_t)like->target;

	if (is_relative)
		wanted -= (uint32_t)(code->address + start + sizeof(word));
	for (size_t at = start; at + sizeof(word) <= code->size; at++, wanted -= is_relative) {
		memcpy(&word, code->bytes + at, sizeof(word));
		if (word == wanted)
			return at;
	}
	return code->size;
}
