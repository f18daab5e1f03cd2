/*
 * Finds the mapped files that hold a runtime. Most processes map the same few files, so one that
 * does not is remembered, and read only once.
 */
#ifndef GCTRACE_PROCESS_IMAGE_SEARCH_H
#define GCTRACE_PROCESS_IMAGE_SEARCH_H

#include "process/mapped_image.h"

struct image_search {
	/* A glob for the names of the files to look at. The executable is looked at in any case. */
	const char *files;
	bool (*has)(struct image *image, const char *mark);
	const char *mark; /* no two searches have the same */
};

/* Two tests for `has`. */
bool image_exports(struct image *image, const char *symbol);
bool image_has_section(struct image *image, const char *name);

/* An array of images, or NULL if one that may hold the runtime is out of reach. */
GPtrArray *images_search(struct process *process, const GPtrArray *mappings,
			 const struct image_search *search, struct error *err);
/* The files in `mappings` that have the provider, as an array of images, or NULL without access. */
GPtrArray *usdt_images(struct process *process, const GPtrArray *mappings, const char *provider,
		       struct error *err);

#endif
