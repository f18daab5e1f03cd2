/* Lists and searches the cross-references of x86-64 code. struct cpu says what each does. */
#ifndef GCTRACE_ARCH_X86_64_XREFS_H
#define GCTRACE_ARCH_X86_64_XREFS_H

#include "arch/cpu.h"

bool x86_list_xrefs(const struct code *function, GArray *out);
size_t x86_seek_xref(const struct code *code, size_t start, const struct xref *like);

#endif
