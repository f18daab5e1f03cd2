#include "arch/branches.h"

#include "arch/disassembler.h"

struct search {
	uint64_t callee;
	GArray *sites;
};

static bool note_branch(csh decoder G_GNUC_UNUSED, const cs_insn *instruction, void *context)
{
	struct search *search = context;

	if (search->callee && branch_target(instruction) == search->callee)
		g_array_append_val(search->sites, instruction->address);
	return true;
}

GArray *branches_to(const struct code *function, uint64_t callee)
{
	struct search search = { callee, g_array_new(FALSE, FALSE, sizeof(uint64_t)) };

	if (!disassemble(function, note_branch, &search))
		g_array_set_size(search.sites, 0);
	return search.sites;
}
