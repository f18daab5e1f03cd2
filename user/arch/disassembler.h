/* Decodes this CPU's code with Capstone, one instruction after another from a function's entry. */
#ifndef GCTRACE_ARCH_DISASSEMBLER_H
#define GCTRACE_ARCH_DISASSEMBLER_H

#include "arch/cpu.h"

#include <capstone/capstone.h>

/* Returns whether to go on. `decoder` is for Capstone's questions about the instruction. */
typedef bool (*instruction_fn)(csh decoder, const cs_insn *instruction, void *context);

/* True if all of the function could be decoded, and `visit` never asked to stop. */
bool disassemble(const struct code *function, instruction_fn visit, void *context);

/* Each CPU's instructions.c has these two. */

bool decoder_open(csh *decoder);
/* Where a direct call or an unconditional direct jump leads. 0 for any other instruction. */
uint64_t branch_target(const cs_insn *instruction);

#endif
