#include "process/resident.h"

#include "base/file.h"
#include "process/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* In an entry of /proc/PID/pagemap: the page is in memory, or in swap. */
#define PAGE_IS_IN_USE (UINT64_C(3) << 62)
#define PAGES_AT_ONCE 128

struct resident {
	const struct process *process;
	struct process *memory;
	int pagemap;
	size_t page_bytes;
	GPtrArray *files; /* struct mapping, in address order */
};

/* Whole pages of memory and a part of one at either end, on their way into a buffer. */
struct span {
	uint64_t offset;
	uint8_t *out;
	size_t size;
	size_t pages;
	bool is_read[PAGES_AT_ONCE];
};

struct resident *resident_open(const struct process *process, struct error *err)
{
	g_autoptr(GPtrArray) files = mappings_read_private(process, err);
	struct resident reader = { process, .page_bytes = (size_t)getpagesize() };

	if (!files)
		return NULL;
	reader.pagemap = openat(process_dirfd(process), "pagemap", O_RDONLY | O_CLOEXEC);
	if (reader.pagemap < 0) {
		fail(err, "cannot open its pagemap, which tells what pages it has touched: %s",
		     g_strerror(errno));
		return NULL;
	}
	reader.memory = process_for_many_reads(process);
	reader.files = g_steal_pointer(&files);
	return g_memdup2(&reader, sizeof(reader));
}

void resident_close(struct resident *reader)
{
	if (!reader)
		return;
	file_close(&reader->pagemap);
	process_unref(reader->memory);
	g_ptr_array_unref(reader->files);
	g_free(reader);
}

/* Where one of a span's pages begins in its buffer; past the last, its size. */
static size_t page_start(const struct resident *reader, const struct span *span, size_t page)
{
	return page ? MIN(page * reader->page_bytes - span->offset % reader->page_bytes, span->size)
		    : 0;
}

static void read_used_pages(const struct resident *reader, uint64_t base, struct span *span)
{
	uint64_t entries[PAGES_AT_ONCE], address = base + span->offset;

	if (!file_read(reader->pagemap, address / reader->page_bytes * sizeof(*entries), entries,
		       span->pages * sizeof(*entries)))
		return;
	for (size_t first = 0, end; first < span->pages; first = end + 1) {
		for (end = first;
		     end < span->pages && !span->is_read[end] && entries[end] & PAGE_IS_IN_USE;)
			end++;

		size_t at = page_start(reader, span, first);

		if (end > first && process_read(reader->memory, address + at, span->out + at,
						page_start(reader, span, end) - at))
			memset(span->is_read + first, true, end - first);
	}
}

static int compare_to_mapping(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const struct mapping *mapping = *(const struct mapping *const *)item;

	return address < mapping->start ? -1 : address >= mapping->end;
}

static bool read_from_file(const struct resident *reader, uint64_t address, void *out, size_t size)
{
	struct mapping **found =
		reader->files->len ? bsearch(&address, reader->files->pdata, reader->files->len,
					     sizeof(gpointer), compare_to_mapping)
				   : NULL;

	if (!found)
		return false;

	const struct mapping *mapping = *found;
	scoped_fd file = mapped_file_open_range(reader->process, mapping->start, mapping->end);

	return file >= 0 &&
	       file_read(file, mapping->file_offset + (address - mapping->start), out, size);
}

static void read_span(const struct resident *reader, const uint64_t *bases, size_t base_count,
		      struct span *span)
{
	for (size_t i = 0; i < base_count && memchr(span->is_read, false, span->pages); i++)
		read_used_pages(reader, bases[i], span);
	for (size_t page = 0; page < span->pages; page++) {
		size_t at = page_start(reader, span, page);
		size_t size = page_start(reader, span, page + 1) - at;

		if (!span->is_read[page] &&
		    !read_from_file(reader, bases[0] + span->offset + at, span->out + at, size))
			memset(span->out + at, 0, size);
	}
}

void resident_read_any(struct resident *reader, const uint64_t *bases, size_t base_count,
		       uint64_t offset, void *out, size_t size)
{
	for (size_t done = 0; done < size;) {
		struct span span = { .offset = offset + done, .out = (uint8_t *)out + done };
		size_t lead = span.offset % reader->page_bytes;

		span.size = MIN(size - done, PAGES_AT_ONCE * reader->page_bytes - lead);
		span.pages = (lead + span.size - 1) / reader->page_bytes + 1;
		read_span(reader, bases, base_count, &span);
		done += span.size;
	}
}

void resident_read(struct resident *reader, uint64_t address, void *out, size_t size)
{
	resident_read_any(reader, &(const uint64_t){ 0 }, 1, address, out, size);
}
