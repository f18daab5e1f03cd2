/*
 * Two small functions each change the status with a compare-and-swap, and use that on nothing
 * else. Their code is searched, not decoded, so both must give the same single offset.
 */
#include "runtime/openj9/status.h"

#include "arch/cpu.h"

#define MAX_FUNCTION_BYTES 8192
#define MAX_OFFSET 0x10000

static uint32_t offset_in(const struct image *image, const struct symbols *symbols,
			  const char *pattern)
{
	g_autoptr(GArray) matches = symbols_match(symbols, pattern);
	const struct symbol *function = (const struct symbol *)(void *)matches->data;
	uint8_t code[MAX_FUNCTION_BYTES];

	if (!cpu.swapped_offset || matches->len != 1 || function->size > MAX_FUNCTION_BYTES ||
	    !image_read(image, function->address, code, function->size))
		return 0;
	return cpu.swapped_offset(&(struct code){ function->address, code, function->size });
}

uint32_t openj9_status_offset(const struct image *image, const struct symbols *symbols)
{
	uint32_t first =
		offset_in(image, symbols, "_ZN15MM_ConcurrentGC23timeToKickoffConcurrentE*");
	uint32_t last =
		offset_in(image, symbols, "_ZN15MM_ConcurrentGC25concurrentFinalCollectionE*");

	return first == last && first < MAX_OFFSET && first % sizeof(uint64_t) == 0 ? first : 0;
}
