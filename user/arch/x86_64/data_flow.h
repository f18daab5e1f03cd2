/*
 * Finds where a runtime keeps a value, by following what a function loads into its registers and
 * where it stores that. struct cpu says what each of these finds.
 *
 * Instructions are taken in the order of their addresses and no jump is followed, so a result
 * needs to be borne out by a second function, or by the values that are read with it.
 */
#ifndef GCTRACE_ARCH_X86_64_DATA_FLOW_H
#define GCTRACE_ARCH_X86_64_DATA_FLOW_H

#include "arch/cpu.h"

bool x86_first_copy(const struct code *function, uint64_t *from, uint64_t *to);
bool x86_takes_address(const struct code *function, uint64_t address);
size_t x86_stored_results(const struct code *method, struct stored_result *out, size_t room);
bool x86_added_member(const struct code *method, struct load_chain *out);

#endif
