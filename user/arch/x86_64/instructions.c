#include "arch/disassembler.h"

bool decoder_open(csh *decoder)
{
	return cs_open(CS_ARCH_X86, CS_MODE_64, decoder) == CS_ERR_OK;
}

uint64_t branch_target(const cs_insn *instruction)
{
	const cs_x86 *x86 = &instruction->detail->x86;

	if ((instruction->id != X86_INS_CALL && instruction->id != X86_INS_JMP) ||
	    x86->op_count != 1 || x86->operands[0].type != X86_OP_IMM)
		return 0;
	return (uint64_t)x86->operands[0].imm;
}
