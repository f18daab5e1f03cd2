/* The input is a Go program's .gopclntab. */
#include "runtime/go/pclntab.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err = { "" };
	struct pclntab table;
	uint32_t entry;

	if (!pclntab_parse(data, size, &table, &err))
		g_assert(*err.text);
	else if (pclntab_find(&table, "runtime.GC", &entry) || pclntab_find(&table, "", &entry))
		count_accepted();
	return 0;
}
