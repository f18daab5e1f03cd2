/* Decodes x86-64 code with Capstone, one instruction after another from a function's entry. */
#ifndef GCTRACE_ARCH_X86_64_DISASSEMBLER_H
#define GCTRACE_ARCH_X86_64_DISASSEMBLER_H

#include "arch/cpu.h"

#include <capstone/capstone.h>

/* Returns whether to go on. `decoder` is for Capstone's questions about the instruction. */
typedef bool (*instruction_fn)(csh decoder, const cs_insn *instruction, void *context);

/* True if all of the function could be decoded, and `visit` never asked to stop. */
bool x86_disassemble(const struct code *function, instruction_fn visit, void *context);

#endif
