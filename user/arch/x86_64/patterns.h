/*
 * Reads constants and offsets out of short x86-64 functions, by the few shapes that compilers give
 * them. struct cpu says what each finds. This is no disassembler, so no probe is placed by it.
 */
#ifndef GCTRACE_ARCH_X86_64_PATTERNS_H
#define GCTRACE_ARCH_X86_64_PATTERNS_H

#include "arch/cpu.h"

int64_t x86_returned_constant(const struct code *function);
uint64_t x86_jump_table(const struct code *function, uint64_t *last_case);
uint64_t x86_loaded_address(const struct code *code);
bool x86_load_chain(const struct code *function, struct load_chain *out);
int x86_flag_offset(const struct code *function, unsigned int bit);
uint32_t x86_swapped_offset(const struct code *function);

#endif
