/* Checks an image's USDT probes, before libbpf attaches them. */
#ifndef GCTRACE_ELF_USDT_H
#define GCTRACE_ELF_USDT_H

#include "elf/image.h"

/* Where a probe's sites are in the process, as an array of uint64_t. */
GArray *usdt_addresses(const struct image *image, const char *provider, const char *name);
/* The first of its arguments that libbpf cannot read, such as 8@count(%rip), or NULL. g_free(). */
char *usdt_unreadable_argument(const struct image *image, const char *provider, const char *name);
/* Whether it has none, and each site is a nop. A breakpoint elsewhere could crash the process. */
bool usdt_is_sound(const struct image *image, const char *provider, const char *name);

#endif
