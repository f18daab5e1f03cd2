/*
 * Many small reads of a JVM's memory, for one short job. Each block is fetched once.
 *
 * A read that fails gives zeroes and sets `failed`, so a chain of reads needs one check.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_PEEK_H
#define GCTRACE_RUNTIME_HOTSPOT_PEEK_H

#include "process/process.h"

typedef struct peek {
	const struct process *process;
	GHashTable *blocks;
	/* If set, from peek_blocks_new(): blocks go there too, to be read once the JVM is gone.
	 */
	GHashTable *saved_blocks;
	bool failed;
} peek_t;

struct peek peek_begin(const struct process *process);
void peek_end(struct peek *peek);
GHashTable *peek_blocks_new(void);
/* Readies it for another job. The blocks that it has are kept, as far as there is room. */
void peek_renew(struct peek *peek);

void peek_bytes(struct peek *peek, uint64_t address, void *out, size_t size);
/* An unsigned number of `size` bytes. */
uint64_t peek_number(struct peek *peek, uint64_t address, size_t size);

static inline uint64_t peek_word(struct peek *peek, uint64_t address)
{
	return peek_number(peek, address, sizeof(uint64_t));
}

static inline int32_t peek_int(struct peek *peek, uint64_t address)
{
	return (int32_t)peek_number(peek, address, sizeof(int32_t));
}

/*
 * One number of HotSpot's compressed streams; `*address` moves past it. Since JDK 20 they have
 * no zero bytes, and `excluded_bytes` is 1.
 */
uint32_t peek_compressed(struct peek *peek, uint64_t *address, unsigned int excluded_bytes);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(peek_t, peek_end)

#endif
