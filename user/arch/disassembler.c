#include "arch/disassembler.h"

#include "base/thread.h"

bool disassemble(const struct code *function, instruction_fn visit, void *context)
{
	/* Capstone sets up its tables on first use, without a lock. */
	static GMutex lock;
	HOLD(&lock);
	struct code rest = *function;
	csh decoder;

	if (!decoder_open(&decoder))
		return false;
	cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);

	cs_insn *instruction = cs_malloc(decoder);
	bool goes_on = instruction != NULL;

	while (goes_on && rest.size)
		goes_on = cs_disasm_iter(decoder, &rest.bytes, &rest.size, &rest.address,
					 instruction) &&
			  visit(decoder, instruction, context);
	if (instruction)
		cs_free(instruction, 1);
	cs_close(&decoder);
	return goes_on;
}
