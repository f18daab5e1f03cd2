/*
 * Where the functions of a stripped file begin. The linker lists them, sorted, in .eh_frame_hdr,
 * for the unwinder to search.
 */
#ifndef GCTRACE_ELF_FUNCTION_TABLE_H
#define GCTRACE_ELF_FUNCTION_TABLE_H

#include "elf/image.h"

struct function_range {
	uint64_t entry;
	uint64_t size; /* up to the next function, so with any padding */
};

/* An array of uint64_t: the entries in .text, ascending, and then its end. NULL if it has none. */
GArray *function_table_load(const struct image *image);
/* The function that holds `address`. All zeroes if none does. */
struct function_range function_table_find(const GArray *table, uint64_t address);

#endif
