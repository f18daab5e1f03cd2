#include "process/page_identity.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The parts of an entry of pagemap. The frame reads as 0 without CAP_SYS_ADMIN. */
#define PAGE_FRAME ((1ULL << 55) - 1)
#define PAGE_MAPPED_ONCE (1ULL << 56)
#define PAGE_OF_A_FILE (1ULL << 61)
#define PAGE_PRESENT (1ULL << 63)

/* A page that holds a breakpoint is the process's own copy, so the first may not do. */
#define MAX_PAGES_TRIED 16

/* The entry for an address, or 0 unless a file's page is present there. */
static uint64_t file_page_at(int pagemap, uint64_t address)
{
	uint64_t entry, index = address / (uint64_t)getpagesize();

	if (!file_read(pagemap, index * sizeof(entry), &entry, sizeof(entry)))
		return 0;
	return entry & PAGE_PRESENT && entry & PAGE_OF_A_FILE ? entry : 0;
}

/* The page is never touched, so it cannot raise SIGBUS. A shared mapping gets no breakpoints. */
static uint64_t own_page_of(int fd, uint64_t file_offset)
{
	scoped_fd pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, (off_t)file_offset);

	if (page == MAP_FAILED)
		return 0;

	uint64_t entry = file_page_at(pagemap, (uintptr_t)page);

	munmap(page, 1);
	return entry;
}

static enum page_identity compare_page(int pagemap, uint64_t address, int fd, uint64_t file_offset)
{
	uint64_t theirs = file_page_at(pagemap, address);
	uint64_t ours = theirs ? own_page_of(fd, file_offset) : 0;

	/* The kernel may move or drop a page at any time. */
	if (!ours || (file_page_at(pagemap, address) ^ theirs) & (PAGE_PRESENT | PAGE_FRAME))
		return PAGES_UNKNOWN;
	return ours & PAGE_MAPPED_ONCE || (ours ^ theirs) & PAGE_FRAME ? PAGES_DIFFER : PAGES_SAME;
}

enum page_identity page_identity(const struct process *process, const struct mapping *mapping,
				 int fd)
{
	const uint64_t page_size = (uint64_t)getpagesize();
	const uint64_t size = MIN(mapping->end - mapping->start, MAX_PAGES_TRIED * page_size);
	scoped_fd pagemap = openat(process_dirfd(process), "pagemap", O_RDONLY | O_CLOEXEC);
	enum page_identity identity = PAGES_UNKNOWN;
	struct stat status;
	char byte;

	if (fstat(fd, &status) == 0 && (uint64_t)status.st_size <= mapping->file_offset)
		return PAGES_DIFFER;
	/* The read makes the page present. */
	for (uint64_t at = 0; identity == PAGES_UNKNOWN && at < size; at += page_size)
		if (process_read(process, mapping->start + at, &byte, 1))
			identity = compare_page(pagemap, mapping->start + at, fd,
						mapping->file_offset + at);
	return identity;
}
