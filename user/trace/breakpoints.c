#include "trace/breakpoints.h"

#include "arch/cpu.h"
#include "elf/usdt.h"

#include <errno.h>

/* Enough for any breakpoint, and to tell an optimised probe. */
#define SITE_BYTES 8

static GArray *addresses_of(const struct image *image, const struct probe *probe)
{
	if (probe->provider)
		return usdt_addresses(image, probe->provider, probe->usdt);

	uint64_t address = image_code_address(image, probe->file_offset);

	return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(address)), address);
}

static bool is_optimised(const struct process *process, const struct image *image, uint64_t address)
{
	uint8_t in_file[SITE_BYTES], in_memory[SITE_BYTES];

	return cpu.is_optimised_probe && image_read(image, address, in_file, SITE_BYTES) &&
	       process_read(process, address, in_memory, SITE_BYTES) &&
	       cpu.is_optimised_probe(&(struct code){ address, in_file, SITE_BYTES }, in_memory);
}

/* The kernel reads a page in to put a breakpoint there, so the code need never have run. */
static enum breakpoints check_site(const struct process *process, const struct image *image,
				   uint64_t address)
{
	uint8_t code[SITE_BYTES];

	errno = EIO; /* as for an address that is not mapped */
	if (!process_read(process, address, code, cpu.breakpoint.size))
		return errno == EIO ? BREAKPOINTS_ABSENT : BREAKPOINTS_UNREADABLE;
	if (!memcmp(code, cpu.breakpoint.bytes, cpu.breakpoint.size) ||
	    is_optimised(process, image, address))
		return BREAKPOINTS_PRESENT;
	return BREAKPOINTS_ABSENT;
}

enum breakpoints breakpoints_check(const struct process *process, const struct probe_set *set,
				   struct error *err)
{
	enum breakpoints found = BREAKPOINTS_PRESENT;
	int cause = 0;

	for (guint i = 0; found == BREAKPOINTS_PRESENT && i < set->probes->len; i++) {
		g_autoptr(GArray) sites =
			addresses_of(set->image, &g_array_index(set->probes, struct probe, i));

		for (guint j = 0; found == BREAKPOINTS_PRESENT && j < sites->len; j++)
			found = check_site(process, set->image, g_array_index(sites, uint64_t, j));
		cause = errno;
	}
	if (found == BREAKPOINTS_UNREADABLE)
		fail(err, "cannot read its memory to see that the probes are in place: %s",
		     g_strerror(cause));
	if (found == BREAKPOINTS_ABSENT)
		fail(err,
		     "the probes for %s did not reach the process's memory: it has made the code of "
		     "%s writable or moved it, as to huge pages, or the file was copied up on "
		     "overlayfs; restart it without that",
		     set->feature, image_name(set->image));
	errno = cause;
	return found;
}

static bool is_read_only_code(const GPtrArray *mappings, const struct image *image,
			      uint64_t address)
{
	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = mappings->pdata[i];

		if (mapping->start <= address && address < mapping->end)
			return !mapping->writable && !strcmp(mapping->path, image_raw_path(image));
	}
	return false;
}

bool breakpoints_can_reach(const GPtrArray *mappings, const struct probe_set *set,
			   struct error *err)
{
	for (guint i = 0; i < set->probes->len; i++) {
		g_autoptr(GArray) sites =
			addresses_of(set->image, &g_array_index(set->probes, struct probe, i));

		for (guint j = 0; j < sites->len; j++)
			if (!is_read_only_code(mappings, set->image,
					       g_array_index(sites, uint64_t, j)))
				return fail(err,
					    "the process has made the code of %s writable or moved "
					    "it, as to huge pages, where no probe can reach it; "
					    "restart it without that",
					    image_name(set->image));
	}
	return true;
}
