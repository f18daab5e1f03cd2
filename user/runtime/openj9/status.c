/*
 * Two small functions each change the status with a compare-and-swap, and use that on nothing
 * else. Their x86-64 code is searched, not decoded, so both must give the same single offset.
 */
#include "runtime/openj9/status.h"

#include <string.h>

#define MAX_FUNCTION_BYTES 8192
#define MAX_OFFSET 0x10000
/* The longest instruction that is looked at, so that one at the end can be read as zeroes. */
#define PADDING 16

enum {
	LOCK = 0xf0,
	REX_WIDE = 0x48,
	REX_REGISTER = 0x04,
	REX_BASE = 0x01,
	LEA = 0x8d,
	MODE_DISPLACEMENT_8 = 1,
	MODE_DISPLACEMENT_32 = 2,
	BASE_IN_SIB = 4,
};

static const uint8_t cmpxchg[] = { 0x0f, 0xb1 };

struct operands {
	unsigned int reg, base;
	uint32_t displacement;
};

static bool is_wide(uint8_t rex)
{
	return (rex & 0xf8) == REX_WIDE;
}

static struct operands operands_at(uint8_t rex, const uint8_t *modrm)
{
	unsigned int mode = *modrm >> 6;
	bool has_sib = (*modrm & 7) == BASE_IN_SIB;
	struct operands operands = {
		.reg = (*modrm >> 3 & 7) | (rex & REX_REGISTER ? 8 : 0),
		.base = (modrm[has_sib] & 7) | (rex & REX_BASE ? 8 : 0),
	};

	if (mode == MODE_DISPLACEMENT_32)
		memcpy(&operands.displacement, modrm + 1 + has_sib, sizeof(uint32_t));
	else if (mode == MODE_DISPLACEMENT_8)
		operands.displacement = modrm[1 + has_sib];
	return operands;
}

/* The address is either in the instruction, or in a register that a `lea` has set. */
static uint32_t swapped_offset(const uint8_t *code, size_t size)
{
	uint32_t loaded[16] = { 0 }, found = 0;

	for (const uint8_t *at = code; at < code + size; at++) {
		struct operands operands;
		uint32_t offset;

		if (is_wide(at[0]) && at[1] == LEA) {
			operands = operands_at(at[0], at + 2);
			loaded[operands.reg] = operands.displacement;
		}
		if (at[0] != LOCK || !is_wide(at[1]) ||
		    memcmp(at + 2, cmpxchg, sizeof(cmpxchg)) != 0)
			continue;
		operands = operands_at(at[1], at + 2 + sizeof(cmpxchg));
		offset = operands.displacement ? operands.displacement : loaded[operands.base];
		if (found && found != offset)
			return 0;
		found = offset;
	}
	return found;
}

static uint32_t offset_in(const struct image *image, const struct symbols *symbols,
			  const char *pattern)
{
	g_autoptr(GArray) matches = symbols_match(symbols, pattern);
	const struct symbol *function = (const struct symbol *)(void *)matches->data;
	uint8_t code[MAX_FUNCTION_BYTES + PADDING] = { 0 };

	if (matches->len != 1 || function->size > MAX_FUNCTION_BYTES ||
	    !image_read(image, function->address, code, function->size))
		return 0;
	return swapped_offset(code, function->size);
}

uint32_t openj9_status_offset(const struct image *image, const struct symbols *symbols)
{
	uint32_t first =
		offset_in(image, symbols, "_ZN15MM_ConcurrentGC23timeToKickoffConcurrentE*");
	uint32_t last =
		offset_in(image, symbols, "_ZN15MM_ConcurrentGC25concurrentFinalCollectionE*");

	return first == last && first < MAX_OFFSET && first % sizeof(uint64_t) == 0 ? first : 0;
}
