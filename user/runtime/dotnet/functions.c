#include "runtime/dotnet/functions.h"

#include "elf/function_table.h"

/* Each is several times what CoreCLR has, and bounds the time that a made-up file can take. */
#define MAX_TEXT_BYTES (64 << 20)
#define MAX_FUNCTION_BYTES (64 << 10)
#define MAX_DECODED_IN_A_SEARCH 512

#define CHUNK_BYTES (64 << 10)
/* Chunks share this much, so that each instruction lies whole in one of them. */
#define OVERLAP_BYTES 16

struct functions {
	const struct image *image;
	GArray *table;
	uint64_t text, text_size;
};

struct functions *functions_open(const struct image *image, struct error *err)
{
	g_autoptr(functions_t) functions = g_new0(struct functions, 1);

	if (!cpu.list_xrefs) {
		fail(err, "gctrace finds .NET's collector on x86-64 only, and this is %s",
		     cpu.name);
		return NULL;
	}
	functions->image = image;
	functions->table = function_table_load(image);
	if (!functions->table ||
	    !image_section(image, ".text", &functions->text, &functions->text_size) ||
	    functions->text_size > MAX_TEXT_BYTES) {
		fail(err,
		     "%s has no usable unwind table, so where its functions begin is not known",
		     image_name(image));
		return NULL;
	}
	return g_steal_pointer(&functions);
}

void functions_close(struct functions *functions)
{
	if (functions && functions->table)
		g_array_unref(functions->table);
	g_free(functions);
}

bool functions_has_entry(const struct functions *functions, uint64_t address)
{
	return address && function_table_find(functions->table, address).entry == address;
}

/* Returns the bytes that `code` points to, for g_free(), or NULL. */
static void *read_function(const struct functions *functions, uint64_t entry, struct code *code)
{
	struct function_range range = function_table_find(functions->table, entry);

	if (!entry || range.entry != entry || range.size > MAX_FUNCTION_BYTES)
		return NULL;

	g_autofree void *bytes = g_malloc(range.size);

	*code = (struct code){ entry, bytes, range.size };
	return image_read(functions->image, entry, bytes, range.size) ? g_steal_pointer(&bytes)
								      : NULL;
}

GArray *functions_xrefs(const struct functions *functions, uint64_t entry)
{
	GArray *xrefs = g_array_new(FALSE, FALSE, sizeof(struct xref));
	struct code code;
	g_autofree void *bytes = read_function(functions, entry, &code);

	if (bytes && !cpu.list_xrefs(&code, xrefs))
		g_array_set_size(xrefs, 0);
	return xrefs;
}

int64_t functions_constant(const struct functions *functions, uint64_t entry)
{
	g_autoptr(GArray) xrefs = functions_xrefs(functions, entry);
	struct code code;
	g_autofree void *bytes = read_function(functions, entry, &code);

	/* Its return is all that it refers to. */
	return bytes && xrefs->len == 1 ? cpu.returned_constant(&code) : -1;
}

const struct xref *xrefs_find(const GArray *xrefs, enum xref_kind kind, uint64_t target)
{
	for (guint i = 0; i < xrefs->len; i++)
		if (XREF_AT(xrefs, i)->kind == kind && XREF_AT(xrefs, i)->target == target)
			return XREF_AT(xrefs, i);
	return NULL;
}

struct search {
	const struct functions *functions;
	struct xref like;
	uint64_t decoded_up_to;
	unsigned int decoded_count;
	GArray *entries;
};

/* Matching bytes only say which functions are worth decoding. False once those are too many. */
static bool search_chunk(struct search *search, const struct code *chunk)
{
	for (size_t at = 0; (at = cpu.seek_xref(chunk, at, &search->like)) < chunk->size; at++) {
		if (chunk->address + at < search->decoded_up_to)
			continue;
		if (++search->decoded_count > MAX_DECODED_IN_A_SEARCH)
			return false;

		struct function_range range =
			function_table_find(search->functions->table, chunk->address + at);
		g_autoptr(GArray) xrefs = functions_xrefs(search->functions, range.entry);

		search->decoded_up_to = range.entry + range.size;
		if (xrefs_find(xrefs, search->like.kind, search->like.target))
			g_array_append_val(search->entries, range.entry);
	}
	return true;
}

GArray *functions_with_xref(const struct functions *functions, enum xref_kind kind, uint64_t target)
{
	struct search search = { functions,
				 { .kind = kind, .target = target },
				 .entries = g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
	g_autofree uint8_t *bytes = g_malloc(CHUNK_BYTES);

	for (uint64_t done = 0; done < functions->text_size; done += CHUNK_BYTES - OVERLAP_BYTES) {
		struct code chunk = { functions->text + done, bytes,
				      MIN(functions->text_size - done, CHUNK_BYTES) };

		if (!image_read(functions->image, chunk.address, bytes, chunk.size) ||
		    !search_chunk(&search, &chunk))
			return g_array_set_size(search.entries, 0);
	}
	return search.entries;
}
