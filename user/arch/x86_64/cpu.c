#include "arch/cpu.h"
#include "arch/x86_64/patterns.h"

#include <elf.h>

static const uint8_t nop[] = { 0x90 };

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
	.java_frames = &java_frames,
	.returned_constant = x86_returned_constant,
	.jump_table = x86_jump_table,
	.loaded_address = x86_loaded_address,
	.load_chain = x86_load_chain,
	.flag_offset = x86_flag_offset,
	.swapped_offset = x86_swapped_offset,
};
