#include "arch/cpu.h"

#include <elf.h>
#include <string.h>

static int64_t returned_constant(const struct code *function)
{
	uint32_t word;

	for (size_t at = 0; at + sizeof(word) <= function->size; at += sizeof(word)) {
		memcpy(&word, function->bytes + at, sizeof(word));
		if ((word & 0xffe0001f) == 0x52800000) /* mov w0, #N */
			return word >> 5 & 0xffff;
	}
	return -1;
}

static const uint8_t nop[] = { 0x1f, 0x20, 0x03, 0xd5 };
static const uint8_t breakpoint[] = { 0xa0, 0x00, 0x20, 0xd4 }; /* brk #5 */

const struct cpu cpu = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.nop = { .bytes = nop, .size = sizeof(nop) },
	.breakpoint = { .bytes = breakpoint, .size = sizeof(breakpoint) },
	/* 5, x0, [x0] or [sp, -8] */
	.usdt_operand = "-?\\d+|x\\d+|sp|\\[(x\\d+|sp)(, *-?\\d+)?\\]",
	.returned_constant = returned_constant,
};
