#include "arch/aarch64/data_flow.h"
#include "arch/cpu.h"
#include "arch/disassembler.h"

#include <elf.h>
#include <glib.h>
#include <string.h>

/* Keeps what was last moved into w0, until the function returns. */
static bool seek_constant(csh decoder G_GNUC_UNUSED, const cs_insn *instruction, void *context)
{
	int64_t *constant = context;

	if (instruction->id != ARM64_INS_MOV && instruction->id != ARM64_INS_MOVZ)
		return instruction->id != ARM64_INS_RET && !branch_target(instruction);

	const cs_arm64_op *operands = instruction->detail->arm64.operands;

	if (operands[0].reg != ARM64_REG_W0)
		return true;
	if (operands[1].type == ARM64_OP_IMM && !operands[1].shift.value)
		*constant = operands[1].imm;
	else if (operands[1].type == ARM64_OP_REG && operands[1].reg == ARM64_REG_WZR)
		*constant = 0;
	return false;
}

static int64_t returned_constant(const struct code *function)
{
	int64_t constant = -1;

	disassemble(function, seek_constant, &constant);
	return constant;
}

/*
 * Until 2024, the kernel took a probe on a load relative to the pc, and then did that load from its
 * own address space, which kills the thread. Later kernels refuse it.
 */
static bool harms_if_probed(const uint8_t *instruction)
{
	uint32_t word;

	memcpy(&word, instruction, sizeof(word));
	return (word & 0x3b000000) == 0x18000000;
}

/*
 * With pointer authentication, the unused bits of a saved return address hold a signature. Which
 * bits those are is up to the kernel, so this CPU's xpaclri clears them. On older ones it is a nop.
 */
static uint64_t unsigned_pc(uint64_t saved_pc)
{
#ifdef __aarch64__ /* the linter reads this file on any CPU */
	__asm__("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(saved_pc) : : "x30");
#endif
	return saved_pc;
}

static const struct java_frame_layout java_frames = {
	.return_pc = 1,
	.caller_fp = 0,
	.caller_sp = -1,
	.method = -3,
	.bytecode = -9,
	.bytecode_in_jdk_8 = -7,
	.call_wrapper = -8,
	.saved_pc = -1,
	.saved_fp = -2,
};

static const uint8_t nop[] = { 0x1f, 0x20, 0x03, 0xd5 };
static const uint8_t breakpoint[] = { 0xa0, 0x00, 0x20, 0xd4 }; /* brk #5 */

const struct cpu cpu = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.nop = { .bytes = nop, .size = sizeof(nop) },
	.breakpoint = { .bytes = breakpoint, .size = sizeof(breakpoint) },
	/* 5, x0, [x0] or [sp, -8] */
	.usdt_operand = "-?\\d+|x\\d+|sp|\\[(x\\d+|sp)(, *-?\\d+)?\\]",
	.java_frames = &java_frames,
	.unsigned_pc = unsigned_pc,
	.harms_if_probed = harms_if_probed,
	.returned_constant = returned_constant,
	.first_copy = arm64_first_copy,
	.takes_address = arm64_takes_address,
};
