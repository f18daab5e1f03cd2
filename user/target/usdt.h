/* USDT probes site by site, for attaching them as plain uprobes. */
#ifndef GCTRACE_TARGET_USDT_H
#define GCTRACE_TARGET_USDT_H

#include "target/image.h"

#define USDT_MAX_ARGUMENTS 12

struct usdt_site {
	const char *name;	   /* lives as long as the image */
	bool sound;		   /* it is a nop, and any semaphore is in writable data */
	uint64_t address;	   /* in the process */
	uint64_t semaphore_offset; /* in the file, or 0 */
	/* The leading arguments that fill a register, each as the index of a word in pt_regs. */
	unsigned int register_count;
	uint8_t registers[USDT_MAX_ARGUMENTS];
};

/* An array of struct usdt_site. */
GArray *usdt_sites(const struct image *image, const char *provider);
/* The files in `mappings` that have the provider, as an array of images, or NULL without access. */
GPtrArray *usdt_images(struct process *process, const GPtrArray *mappings, const char *provider,
		       struct error *err);

#endif
