#include "arch/branches.h"

#include "base/thread.h"

#include <capstone/capstone.h>

static bool goes_to(const cs_insn *instruction, uint64_t address)
{
	const cs_x86 *x86 = &instruction->detail->x86;

	return (instruction->id == X86_INS_CALL || instruction->id == X86_INS_JMP) &&
	       x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM &&
	       (uint64_t)x86->operands[0].imm == address;
}

GArray *branches_to(const struct code *function, uint64_t callee)
{
	/* Capstone sets up its tables on first use, without a lock. */
	static GMutex lock;
	HOLD(&lock);
	GArray *sites = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct code rest = *function;
	csh decoder;

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
		return sites;
	cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);

	cs_insn *instruction = cs_malloc(decoder);

	while (instruction &&
	       cs_disasm_iter(decoder, &rest.bytes, &rest.size, &rest.address, instruction))
		if (goes_to(instruction, callee))
			g_array_append_val(sites, instruction->address);
	if (rest.size)
		g_array_set_size(sites, 0);
	if (instruction)
		cs_free(instruction, 1);
	cs_close(&decoder);
	return sites;
}
