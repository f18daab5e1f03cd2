/*
 * An image's defined functions and data: from .dynsym and .symtab or, where .symtab is stripped,
 * from a separate debug file that matches by build id or CRC. The tables are large, so load them
 * to plan the probes and free them before tracing.
 */
#ifndef GCTRACE_ELF_SYMBOLS_H
#define GCTRACE_ELF_SYMBOLS_H

#include "elf/image.h"

typedef struct symbols symbols_t;

struct symbol {
	const char *name; /* mangled; lives as long as the table */
	uint64_t address;
	uint64_t size;
	bool function;
};

/* `root_fd` is the root directory of the image's process, for debug_file_load(); or -1. */
struct symbols *symbols_load(struct image *image, int root_fd, struct error *err);
/* .dynsym alone: quick, for recognising a runtime. */
struct symbols *symbols_load_exported(struct image *image, struct error *err);
void symbols_free(struct symbols *symbols);

/* False for a stripped image with no debug file, which has exported symbols only. */
bool symbols_complete(const struct symbols *symbols);

/*
 * The symbols that match `pattern`, a name or a glob with *, as an array of struct symbol, one
 * for each address. A compiler's fragments and clones (NAME.cold, NAME.constprop.0) match only a
 * pattern that itself has a dot: their entry is not the function's.
 */
GArray *symbols_match(const struct symbols *symbols, const char *pattern);
/* The address of the first match, or 0. */
uint64_t symbols_address(const struct symbols *symbols, const char *pattern);
/* The symbol that starts at `address`. */
bool symbols_at(const struct symbols *symbols, uint64_t address, struct symbol *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbols_t, symbols_free)

#endif
