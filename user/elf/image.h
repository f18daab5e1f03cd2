/*
 * An ELF file as a process has it mapped: the very file, even if its path is gone or now names
 * another. It stays readable after the process has exited.
 *
 * Every address here is one in the process, with the load bias applied.
 */
#ifndef GCTRACE_ELF_IMAGE_H
#define GCTRACE_ELF_IMAGE_H

#include "base/error.h"

#include <glib.h>
#include <libelf.h>
#include <stdint.h>

typedef struct image image_t;

/*
 * Takes the descriptor over, and reads the headers only. Refuses a truncated or corrupt file, and
 * one for another machine. The bias is 0; process/mapped_image.h opens a process's own.
 */
struct image *image_from_fd(int fd, const char *path, struct error *err);
struct image *image_ref(struct image *image);
void image_unref(struct image *image);

/* For messages. Valid UTF-8. */
const char *image_path(const struct image *image);
const char *image_name(const struct image *image);
/* A path by which the kernel and libbpf reach the held file. */
const char *image_held_path(const struct image *image);
/* What the loader added to the file's own addresses. */
uint64_t image_bias(const struct image *image);

/* Where a uprobe on `address` goes. False unless it lies in the file's code. */
bool image_code_offset(const struct image *image, uint64_t address, uint64_t *file_offset);
/* The reverse, or 0. */
uint64_t image_code_address(const struct image *image, uint64_t file_offset);
/*
 * Bytes from the file itself, before any relocation; false unless it holds them all. This and the
 * next fail once the file has been overwritten with another build.
 */
bool image_read(const struct image *image, uint64_t address, void *out, size_t size);
/* A NUL-terminated string shorter than `limit`, as valid UTF-8, or NULL. Free with g_free(). */
char *image_read_text(const struct image *image, uint64_t address, size_t limit);
/* A section by name. `address` is 0 for one that is not loaded. */
bool image_section(const struct image *image, const char *name, uint64_t *address, uint64_t *size);

/* How many sites a USDT probe has. A NULL `name` counts all of the provider's. */
size_t image_usdt_sites(struct image *image, const char *provider, const char *name);

/* For the code that reads its ELF headers. A runtime's module has no need of these. */
const struct elf_file *image_file(const struct image *image);
Elf_Data *image_usdt_notes(const struct image *image);
void image_set_bias(struct image *image, uint64_t bias);
/* Unlike image_path(), the bytes as they are. */
const char *image_raw_path(const struct image *image);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(image_t, image_unref)

#endif
