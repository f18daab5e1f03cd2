#include "arch/branches.h"

#include "arch/x86_64/disassembler.h"

struct search {
	uint64_t callee;
	GArray *sites;
};

static bool note_branch(csh decoder G_GNUC_UNUSED, const cs_insn *instruction, void *context)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	struct search *search = context;

	if ((instruction->id == X86_INS_CALL || instruction->id == X86_INS_JMP) &&
	    x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM &&
	    (uint64_t)x86->operands[0].imm == search->callee)
		g_array_append_val(search->sites, instruction->address);
	return true;
}

GArray *branches_to(const struct code *function, uint64_t callee)
{
	struct search search = { callee, g_array_new(FALSE, FALSE, sizeof(uint64_t)) };

	if (!x86_disassemble(function, note_branch, &search))
		g_array_set_size(search.sites, 0);
	return search.sites;
}
