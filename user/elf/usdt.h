/* Checks an image's USDT probes, before libbpf attaches them. */
#ifndef GCTRACE_ELF_USDT_H
#define GCTRACE_ELF_USDT_H

#include "elf/image.h"

/* Whether each site of the probe is a nop. A breakpoint anywhere else could crash the process. */
bool usdt_is_sound(const struct image *image, const char *provider, const char *name);

#endif
