/* Private to target/: what symbol tables and debug files need from an image. */
#ifndef GCTRACE_ELF_IMAGE_PRIVATE_H
#define GCTRACE_ELF_IMAGE_PRIVATE_H

#include "elf/elf_file.h"
#include "elf/image.h"

const struct elf_file *image_file(const struct image *image);
/* Unlike image_path(), the bytes as they are. */
const char *image_raw_path(const struct image *image);

#endif
