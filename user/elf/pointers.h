/* The pointers that a file has in its data, such as those of vtables. */
#ifndef GCTRACE_ELF_POINTERS_H
#define GCTRACE_ELF_POINTERS_H

#include "elf/image.h"

/*
 * A section as an array of uint64_t, each taken for a pointer into the file and relocated, or 0.
 * It comes from the file alone, so it is the same before the loader has done its work. NULL if the
 * section is missing or too large.
 */
GArray *pointers_load(const struct image *image, const char *section);

#endif
