/*
 * A library to preload, which keeps breakpoints out of some code as real programs can. $HIDE is
 * "writable FILE", or "moved FILE" for a copy in anonymous memory, as huge-page loaders make.
 */
#define _GNU_SOURCE 1
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void hide(char *start, size_t size, const char *how)
{
	if (!strncmp(how, "writable", strlen("writable"))) {
		if (mprotect(start, size, PROT_READ | PROT_WRITE | PROT_EXEC))
			abort();
		return;
	}

	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, start, size);
	if (mprotect(copy, size, PROT_READ | PROT_EXEC) ||
	    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start)
		abort();
}

/* The first page stays as it is, so that the file is still seen among the mappings of code. */
static int hide_in(struct dl_phdr_info *file, size_t size __attribute__((unused)), void *how)
{
	const uintptr_t page = getpagesize();

	for (int i = 0; strstr(file->dlpi_name, strchr(how, ' ') + 1) && i < file->dlpi_phnum;
	     i++) {
		const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
		uintptr_t start = file->dlpi_addr + segment->p_vaddr;
		uintptr_t second_page = start / page * page + page;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			hide((char *)second_page, start + segment->p_memsz - second_page, how);
	}
	return 0;
}

__attribute__((constructor)) static void start(void)
{
	char *how = getenv("HIDE");

	if (how)
		dl_iterate_phdr(hide_in, how);
}
