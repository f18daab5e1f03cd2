/*
 * Go's table of functions (.gopclntab), which stripping leaves in place, as Go 1.18 and later
 * write it for 64-bit little-endian machines. The bytes are untrusted. Nothing is allocated, and
 * each call takes time linear in the number of functions.
 */
#ifndef GCTRACE_RUNTIME_GO_PCLNTAB_H
#define GCTRACE_RUNTIME_GO_PCLNTAB_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Several times what the largest programs have. */
#define PCLNTAB_MAX_BYTES (256 << 20)
#define PCLNTAB_MAX_FUNCTIONS (2 << 20)

/* It points into the caller's bytes. */
struct pclntab {
	uint32_t function_count;
	const uint8_t *names;
	size_t names_size;
	const uint8_t *functions; /* an index in the order of the code, and then their records */
	size_t functions_size;
};

/* Checks the header and every function's record. */
bool pclntab_parse(const void *bytes, size_t size, struct pclntab *table, struct error *err);
/* A function's entry, from the start of Go's code. False unless exactly one has that name. */
bool pclntab_find(const struct pclntab *table, const char *name, uint32_t *entry);
/* The bytes from an entry to that of the next function, or 0 for the last. */
uint32_t pclntab_size(const struct pclntab *table, uint32_t entry);

#endif
