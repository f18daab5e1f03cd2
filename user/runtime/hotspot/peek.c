#include "runtime/hotspot/peek.h"

#include <string.h>

#define BLOCK_BYTES 512
/* Several times what the deepest stack needs. It bounds the work that corrupt memory can cause. */
#define MAX_BLOCKS 4096
#define MAX_SAVED_BLOCKS 2048

#define COMPRESSED_MAX_BYTES 5
#define COMPRESSED_DIGIT_BITS 6
#define COMPRESSED_FIRST_HIGH_BYTE 192

GHashTable *peek_blocks_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release);
}

struct peek peek_begin(const struct process *process)
{
	return (struct peek){ .process = process, .blocks = peek_blocks_new() };
}

static gboolean is_unused(gpointer address, gpointer block G_GNUC_UNUSED, gpointer used)
{
	return !g_hash_table_contains(used, address);
}

static void trim_saved_blocks(const struct peek *peek)
{
	if (peek->saved_blocks && g_hash_table_size(peek->saved_blocks) > MAX_SAVED_BLOCKS)
		g_hash_table_foreach_remove(peek->saved_blocks, is_unused, peek->blocks);
}

void peek_end(struct peek *peek)
{
	trim_saved_blocks(peek);
	g_hash_table_unref(peek->blocks);
}

void peek_renew(struct peek *peek)
{
	peek->failed = false;
	if (g_hash_table_size(peek->blocks) <= MAX_BLOCKS / 2)
		return;
	trim_saved_blocks(peek);
	g_hash_table_remove_all(peek->blocks);
}

static const uint8_t *block_at(struct peek *peek, uint64_t address)
{
	gpointer key = GSIZE_TO_POINTER(address);
	uint8_t *block = g_hash_table_lookup(peek->blocks, key);
	uint8_t bytes[BLOCK_BYTES];

	if (block || g_hash_table_size(peek->blocks) == MAX_BLOCKS)
		return block;
	if (!process_read(peek->process, address, bytes, sizeof(bytes)))
		return peek->saved_blocks ? g_hash_table_lookup(peek->saved_blocks, key) : NULL;
	block = g_rc_box_dup(sizeof(bytes), &bytes[0]);
	g_hash_table_insert(peek->blocks, key, block);
	if (peek->saved_blocks)
		g_hash_table_insert(peek->saved_blocks, key, g_rc_box_acquire(block));
	return block;
}

void peek_bytes(struct peek *peek, uint64_t address, void *out, size_t size)
{
	memset(out, 0, size);
	for (size_t done = 0; done < size && !peek->failed;) {
		size_t within = (address + done) % BLOCK_BYTES;
		size_t piece = MIN(size - done, BLOCK_BYTES - within);
		const uint8_t *block = block_at(peek, address + done - within);

		if (block)
			memcpy((uint8_t *)out + done, block + within, piece);
		peek->failed = !block;
		done += piece;
	}
}

uint64_t peek_number(struct peek *peek, uint64_t address, size_t size)
{
	uint64_t value = 0;

	peek_bytes(peek, address, &value, size);
	return value;
}

uint32_t peek_compressed(struct peek *peek, uint64_t *address, unsigned int excluded_bytes)
{
	uint32_t sum = 0;

	for (unsigned int i = 0; i < COMPRESSED_MAX_BYTES; i++) {
		uint32_t byte = (uint32_t)peek_number(peek, (*address)++, 1);

		sum += (byte - excluded_bytes) << (i * COMPRESSED_DIGIT_BITS);
		if (byte < COMPRESSED_FIRST_HIGH_BYTE)
			break;
	}
	return sum;
}
