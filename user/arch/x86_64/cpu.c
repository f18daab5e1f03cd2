#include "arch/cpu.h"
#include "arch/x86_64/data_flow.h"
#include "arch/x86_64/patterns.h"
#include "arch/x86_64/xrefs.h"

#include <elf.h>
#include <string.h>

static const uint8_t nop[] = { 0x90 };
static const uint8_t breakpoint[] = { 0xcc };

/*
 * Once a probe on a long nop has fired, the kernel may put a call there in place of the breakpoint.
 * A USDT site that allows for this has a short nop first, which newer versions of libbpf skip.
 */
static bool is_optimised_probe(const struct code *in_file, const uint8_t *in_memory)
{
	static const uint8_t nop5[] = { 0x0f, 0x1f, 0x44, 0x00, 0x00 };
	static const uint8_t start_of_nop10[] = { 0x66, 0x2e, 0x0f, 0x1f, 0x84 };

	if (in_file->size <= sizeof(nop5))
		return false;

	size_t at = in_file->bytes[0] == nop[0];

	return in_memory[at] != in_file->bytes[at] &&
	       (!memcmp(in_file->bytes + at, nop5, sizeof(nop5)) ||
		!memcmp(in_file->bytes + at, start_of_nop10, sizeof(start_of_nop10)));
}

static const struct java_frame_layout java_frames = {
	.return_pc = 1,
	.caller_fp = 0,
	.caller_sp = -1,
	.method = -3,
	.bytecode = -8,
	.bytecode_in_jdk_8 = -7,
	.call_wrapper = -6,
	.saved_pc = -1,
	.saved_fp = -2,
};

const struct cpu cpu = {
	.name = "x86-64",
	.elf_machine = EM_X86_64,
	.nop = { .bytes = nop, .size = sizeof(nop) },
	.breakpoint = { .bytes = breakpoint, .size = sizeof(breakpoint) },
	/* $5, %rax, (%rax) or -8(%rax) */
	.usdt_operand = "\\$-?\\d+|%(?!xmm)\\w+|(-?\\d+)?\\(%\\w+\\)",
	.has_fault_tracepoint = true,
	.is_optimised_probe = is_optimised_probe,
	.java_frames = &java_frames,
	.returned_constant = x86_returned_constant,
	.jump_table = x86_jump_table,
	.loaded_address = x86_loaded_address,
	.load_chain = x86_load_chain,
	.flag_offset = x86_flag_offset,
	.swapped_offset = x86_swapped_offset,
	.first_copy = x86_first_copy,
	.takes_address = x86_takes_address,
	.stored_results = x86_stored_results,
	.added_member = x86_added_member,
	.list_xrefs = x86_list_xrefs,
	.seek_xref = x86_seek_xref,
};
