#include "arch/disassembler.h"

/*
 * Capstone 4 knows nothing after Armv8.0, such as the atomics that a build for Graviton has. All
 * instructions are four bytes long, so it can step over those, and gives them as ARM64_INS_INVALID.
 */
bool decoder_open(csh *decoder)
{
	if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, decoder) != CS_ERR_OK)
		return false;
	cs_option(*decoder, CS_OPT_SKIPDATA, CS_OPT_ON);
	return true;
}

uint64_t branch_target(const cs_insn *instruction)
{
	if (instruction->id != ARM64_INS_BL && instruction->id != ARM64_INS_B)
		return 0;

	const cs_arm64 *arm64 = &instruction->detail->arm64;

	return arm64->cc == ARM64_CC_INVALID ? (uint64_t)arm64->operands[0].imm : 0;
}
