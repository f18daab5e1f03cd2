/* The kernel's types, which the BPF programs are relocated with: its own BTF, or a file's. */
#ifndef GCTRACE_TRACE_KERNEL_BTF_H
#define GCTRACE_TRACE_KERNEL_BTF_H

#include "base/error.h"

#define KERNEL_BTF_PATH "/sys/kernel/btf/vmlinux"

/*
 * Has this file, of raw BTF or an ELF file with a .BTF section, stand in if the kernel has no BTF.
 * It is checked in any case. `path` must last. Call it before any thread is started.
 */
bool kernel_btf_offer(const char *path, struct error *err);

/* The kernel's own, or else the offered file; NULL if there is neither. */
const char *kernel_btf_path(struct error *err);
bool kernel_btf_is_own(void);

/*
 * Whether the kernel's own BTF has all of these named types. If so it stays parsed, for the next
 * BPF object that this thread loads.
 */
bool kernel_btf_has(const char *const *names);

#endif
