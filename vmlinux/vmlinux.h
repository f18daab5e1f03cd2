/*
 * The kernel types that bpf/ reads, in place of a dump of one kernel's BTF. The stable ones come
 * from the kernel's user-space headers. The rest list only the fields in use, and libbpf finds
 * their offsets at load time.
 */
#ifndef GCTRACE_VMLINUX_H
#define GCTRACE_VMLINUX_H

#include <linux/types.h>

#include <asm/ptrace.h>
#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>

#endif
