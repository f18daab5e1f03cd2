/* The inside of an image, for the code that reads its ELF headers. Runtimes need only image.h. */
#ifndef GCTRACE_ELF_IMAGE_PRIVATE_H
#define GCTRACE_ELF_IMAGE_PRIVATE_H

#include "elf/elf_file.h"
#include "elf/image.h"

const struct elf_file *image_file(const struct image *image);
void image_set_bias(struct image *image, uint64_t bias);
/* Unlike image_path(), the bytes as they are. */
const char *image_raw_path(const struct image *image);

#endif
