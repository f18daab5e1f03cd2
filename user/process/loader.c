#include "process/loader.h"

#include <link.h>

#define MAX_SEGMENTS 256
#define MAX_DYNAMIC_ENTRIES 512

static uint64_t auxv_value(const Elf64_auxv_t *auxv, size_t size, uint64_t type)
{
	for (size_t i = 0; i < size / sizeof(*auxv); i++)
		if (auxv[i].a_type == type)
			return auxv[i].a_un.a_val;
	return 0;
}

/* Where the program's dynamic section is in memory, and its size. False if it has no loader. */
static bool find_dynamic(const struct process *process, uint64_t *address, uint64_t *bytes)
{
	size_t size = 0;
	g_autofree Elf64_auxv_t *auxv = (void *)process_read_file(process, "auxv", &size);
	uint64_t headers_at = auxv_value(auxv, size, AT_PHDR), bias = 0;
	uint64_t count = MIN(auxv_value(auxv, size, AT_PHNUM), MAX_SEGMENTS);
	Elf64_Phdr headers[MAX_SEGMENTS];

	if (!auxv_value(auxv, size, AT_BASE) ||
	    !process_read(process, headers_at, headers, count * sizeof(*headers)))
		return false;
	/* PT_PHDR comes first. */
	for (uint64_t i = 0; i < count; i++) {
		if (headers[i].p_type == PT_PHDR)
			bias = headers_at - headers[i].p_vaddr;
		if (headers[i].p_type != PT_DYNAMIC)
			continue;
		*address = bias + headers[i].p_vaddr;
		*bytes = headers[i].p_memsz;
		return true;
	}
	return false;
}

/* The loader fills in the address of its record when it begins. */
static bool is_busy(const struct process *process, uint64_t debug_at)
{
	struct r_debug debug;

	if (!debug_at)
		return true;
	return process_read(process, debug_at, &debug, sizeof(debug)) &&
	       (!debug.r_map || debug.r_state != RT_CONSISTENT);
}

bool loader_is_busy(const struct process *process)
{
	Elf64_Dyn entries[MAX_DYNAMIC_ENTRIES];
	uint64_t address, bytes;

	if (!find_dynamic(process, &address, &bytes))
		return false;
	bytes = MIN(bytes, sizeof(entries));
	if (!process_read(process, address, entries, bytes))
		return false;
	for (size_t i = 0; i < bytes / sizeof(*entries); i++)
		if (entries[i].d_tag == DT_DEBUG)
			return is_busy(process, entries[i].d_un.d_ptr);
	return false;
}
