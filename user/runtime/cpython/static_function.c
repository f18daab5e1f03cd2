#include "runtime/cpython/static_function.h"

/* More is no real build, and each costs the kernel time. */
#define MAX_PROBES 16

/* A copy with one of these endings is still entered on every call. */
static const char *const endings[] = {
	"", ".isra.0", ".constprop.0", ".constprop.0.isra.0", ".lto_priv.0", ".llvm.*",
};

GArray *static_function_specs(void)
{
	return g_array_new(TRUE, FALSE, sizeof(struct probe_spec));
}

bool static_function_add(GArray *specs, const struct symbols *symbols, const char *name,
			 const char *program, uint32_t argument)
{
	g_autofree char *later_part = g_strconcat(name, ".part.*", NULL);
	guint before = specs->len;

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *pattern = g_strconcat(name, endings[i], NULL);
		g_autoptr(GArray) copies = symbols_match(symbols, pattern);

		for (guint j = 0; j < copies->len; j++) {
			const struct symbol *copy = &g_array_index(copies, struct symbol, j);
			struct probe_spec spec = { program, .address = copy->address,
						   .argument = argument };

			if (!copy->function || specs->len == MAX_PROBES)
				return false;
			g_array_append_val(specs, spec);
		}
	}
	/* Where it is split, its callers may hold the first part, and skip the rest. */
	return specs->len > before && !symbols_address(symbols, later_part);
}
