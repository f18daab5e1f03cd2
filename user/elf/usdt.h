/* Finds and checks USDT probes, before libbpf attaches them. */
#ifndef GCTRACE_ELF_USDT_H
#define GCTRACE_ELF_USDT_H

#include "elf/image.h"

/* Whether each site of the probe is a nop. A breakpoint anywhere else could crash the process. */
bool usdt_is_sound(const struct image *image, const char *provider, const char *name);
/* The files in `mappings` that have the provider, as an array of images, or NULL without access. */
GPtrArray *usdt_images(struct process *process, const GPtrArray *mappings, const char *provider,
		       struct error *err);

#endif
