/*
 * Finds the calls that a function makes, for probes inside it. A breakpoint in the middle of an
 * instruction would crash the target, so a disassembler decodes every one from the function's
 * entry.
 */
#ifndef GCTRACE_ARCH_BRANCHES_H
#define GCTRACE_ARCH_BRANCHES_H

#include "arch/cpu.h"

#include <glib.h>

/*
 * The addresses of the function's direct calls of `callee`, and of its jumps there, in ascending
 * order, as an array of uint64_t. It is empty unless all of the function could be decoded.
 */
GArray *branches_to(const struct code *function, uint64_t callee);

#endif
