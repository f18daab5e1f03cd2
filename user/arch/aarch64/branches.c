#include "arch/branches.h"

/* The places of such probes have been checked only in x86-64 builds, so none is found here. */
GArray *branches_to(const struct code *function G_GNUC_UNUSED, uint64_t callee G_GNUC_UNUSED)
{
	return g_array_new(FALSE, FALSE, sizeof(uint64_t));
}
