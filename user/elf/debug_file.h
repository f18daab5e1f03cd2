/* The symbols that were stripped from an image, in a separate file. */
#ifndef GCTRACE_ELF_DEBUG_FILE_H
#define GCTRACE_ELF_DEBUG_FILE_H

#include "elf/image.h"
#include "elf/symbol_table.h"

/*
 * Fills `table` from the first sound debug file that matches the image, if there is one.
 *
 * The target chooses the image's path and its debug link, so those are followed only below
 * `root_fd`, the target's own root directory, which may be -1. In gctrace's root it looks only in
 * /usr/lib/debug/.build-id, where all that the target supplies is hexadecimal digits.
 */
void debug_file_load(const struct image *image, int root_fd, struct symbol_table *table);

#endif
