/* Questions about the operands of a decoded x86-64 instruction. */
#ifndef GCTRACE_ARCH_X86_64_OPERANDS_H
#define GCTRACE_ARCH_X86_64_OPERANDS_H

#include "arch/disassembler.h"

/* The address in an operand like N(%rip), or 0. */
static inline uint64_t global_address(const cs_insn *instruction, const cs_x86_op *operand)
{
	if (operand->type != X86_OP_MEM || operand->mem.base != X86_REG_RIP || operand->mem.segment)
		return 0;
	return instruction->address + instruction->size + (uint64_t)operand->mem.disp;
}

#endif
