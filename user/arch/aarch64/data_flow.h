/*
 * Finds a runtime's global variables in arm64 code, which builds an address from its page and an
 * offset. struct cpu says what each of these finds, and x86_64/data_flow.h how far to trust it.
 */
#ifndef GCTRACE_ARCH_AARCH64_DATA_FLOW_H
#define GCTRACE_ARCH_AARCH64_DATA_FLOW_H

#include "arch/cpu.h"

bool arm64_first_copy(const struct code *function, uint64_t *from, uint64_t *to);
bool arm64_takes_address(const struct code *function, uint64_t address);

#endif
