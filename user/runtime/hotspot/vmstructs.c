#include "runtime/hotspot/vmstructs.h"

#include "base/printable.h"

#include <string.h>

/* Real tables have up to about 2,000 entries of 48 bytes. */
#define MAX_ENTRIES 16384
#define MAX_STRIDE 256
#define MAX_NAME 256
#define PAGE_BYTES 4096
/* The part of a flag's `_flags` that says where its value came from. 0 is the default. */
#define FLAG_ORIGIN_MASK 0xf
#define FLAG_ORIGIN_ERGONOMIC 5
/* The JVM has adjusted it since, as by rounding a size. */
#define FLAG_WAS_ON_COMMAND_LINE (1U << 17)

struct vmstructs {
	struct process *process;
	GStringChunk *keys;
	GHashTable *fields; /* each maps a key to a 64-bit value, held in the pointer */
	GHashTable *sizes;
	GHashTable *constants;
	GHashTable *flag_addresses;
	GHashTable *flag_sizes;
	GHashTable *flag_origins;
};

_Static_assert(sizeof(gpointer) == sizeof(uint64_t), "values are kept in pointers");

/* An exported table, such as gHotSpotVMStructs, while it is being read. */
struct table {
	struct vmstructs *structs;
	const struct symbols *exported;
	const char *stem; /* "Struct" */
	uint64_t stride;
	bool broken;
	uint8_t entry[MAX_STRIDE];
};

static void store(struct vmstructs *structs, GHashTable *map, const char *key, uint64_t value)
{
	g_hash_table_insert(map, g_string_chunk_insert(structs->keys, key),
			    GSIZE_TO_POINTER(value));
}

static bool fetch(GHashTable *map, const char *key, uint64_t *out)
{
	gpointer value;

	if (!g_hash_table_lookup_extended(map, key, NULL, &value))
		return false;
	*out = GPOINTER_TO_SIZE(value);
	return true;
}

static uint64_t exported_word(struct table *table, const char *suffix)
{
	g_autofree char *name = g_strconcat("gHotSpotVM", table->stem, suffix, NULL);
	uint64_t address = symbols_address(table->exported, name), word = 0;

	if (!address || !process_read(table->structs->process, address, &word, sizeof(word)))
		table->broken = true;
	return word;
}

/* Where a member of `size` bytes lies in each entry. */
static size_t column(struct table *table, const char *member, size_t size)
{
	g_autofree char *suffix = g_strconcat("Entry", member, "Offset", NULL);
	uint64_t offset = exported_word(table, suffix);

	if (offset < table->stride && size <= table->stride - offset)
		return offset;
	table->broken = true;
	return 0;
}

static uint64_t cell(const uint8_t *entry, size_t offset, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, entry + offset, size);
	return value;
}

static char *cell_text(const struct vmstructs *structs, const uint8_t *entry, size_t offset)
{
	return process_read_text(structs->process, cell(entry, offset, 8), MAX_NAME);
}

/* Returns the address of the first entry. */
static uint64_t table_open(struct table *table, const char *stem)
{
	table->stem = stem;
	table->stride = exported_word(table, "EntryArrayStride");
	if (table->stride > MAX_STRIDE)
		table->broken = true;
	return exported_word(table, "s");
}

/* Loads entry `index`. False at the one that ends the table, whose first name is null. */
static bool table_load(struct table *table, uint64_t first, size_t index, size_t name_at)
{
	if (table->broken || index == MAX_ENTRIES ||
	    !process_read(table->structs->process, first + index * table->stride, table->entry,
			  table->stride)) {
		table->broken = true;
		return false;
	}
	return cell(table->entry, name_at, 8) != 0;
}

static void read_fields(struct table *table)
{
	struct vmstructs *structs = table->structs;
	uint64_t first = table_open(table, "Struct");
	size_t type_at = column(table, "TypeName", 8), field_at = column(table, "FieldName", 8);
	size_t static_at = column(table, "IsStatic", 4), offset_at = column(table, "Offset", 8);
	size_t address_at = column(table, "Address", 8);

	for (size_t i = 0; table_load(table, first, i, type_at); i++) {
		g_autofree char *type = cell_text(structs, table->entry, type_at);
		g_autofree char *field = cell_text(structs, table->entry, field_at);

		if (!type || !field)
			continue;

		g_autofree char *key = g_strconcat(type, "::", field, NULL);

		store(structs, structs->fields, key,
		      cell(table->entry, cell(table->entry, static_at, 4) ? address_at : offset_at,
			   8));
	}
}

static void read_sizes(struct table *table)
{
	struct vmstructs *structs = table->structs;
	uint64_t first = table_open(table, "Type");
	size_t name_at = column(table, "TypeName", 8), size_at = column(table, "Size", 8);

	for (size_t i = 0; table_load(table, first, i, name_at); i++) {
		g_autofree char *name = cell_text(structs, table->entry, name_at);

		if (name)
			store(structs, structs->sizes, name, cell(table->entry, size_at, 8));
	}
}

static void read_constants(struct table *table)
{
	struct vmstructs *structs = table->structs;
	uint64_t first = table_open(table, "IntConstant");
	size_t name_at = column(table, "Name", 8), value_at = column(table, "Value", 4);

	for (size_t i = 0; table_load(table, first, i, name_at); i++) {
		g_autofree char *name = cell_text(structs, table->entry, name_at);

		if (name)
			store(structs, structs->constants, name, cell(table->entry, value_at, 4));
	}
}

/* In the order of JVMFlag::FlagType, which took the place of the names in JDK 16. */
static const struct {
	const char *name;
	size_t size;
} flag_types[] = {
	{ "bool", 1 },	{ "int", 4 },	   { "uint", 4 },   { "intx", 8 },
	{ "uintx", 8 }, { "uint64_t", 8 }, { "size_t", 8 },
};

/* 0 for a flag that is no integer. */
static size_t flag_size(const struct vmstructs *structs, const uint8_t *entry, size_t type_at,
			bool named)
{
	g_autofree char *name = named ? cell_text(structs, entry, type_at) : NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(flag_types); i++)
		if (named ? !g_strcmp0(name, flag_types[i].name) : cell(entry, type_at, 4) == i)
			return flag_types[i].size;
	return 0;
}

static bool flag_field(const struct vmstructs *structs, const char *type, const char *field,
		       uint64_t *out)
{
	g_autofree char *key = g_strconcat(type, "::", field, NULL);

	return vmstructs_field(structs, key, out);
}

static bool read_flags(struct vmstructs *structs)
{
	const char *type = g_hash_table_contains(structs->sizes, "JVMFlag") ? "JVMFlag" : "Flag";
	uint64_t stride, first, count, name_at, address_at, type_at, flags_at;

	if (!vmstructs_sizeof(structs, type, &stride) ||
	    !flag_field(structs, type, "flags", &first) ||
	    !flag_field(structs, type, "numFlags", &count) ||
	    !flag_field(structs, type, "_name", &name_at) ||
	    !flag_field(structs, type, "_addr", &address_at) ||
	    !flag_field(structs, type, "_type", &type_at) ||
	    !flag_field(structs, type, "_flags", &flags_at) ||
	    !process_read(structs->process, first, &first, sizeof(first)) ||
	    !process_read(structs->process, count, &count, sizeof(count)) || stride > MAX_STRIDE ||
	    count > MAX_ENTRIES || MAX(MAX(name_at, flags_at), MAX(address_at, type_at)) >= stride)
		return false;

	/* With room for a member that claims to lie at the very end. */
	g_autofree uint8_t *entries = g_malloc0(count * stride + 8);

	if (!process_read(structs->process, first, entries, count * stride))
		return false;
	for (const uint8_t *entry = entries; count--; entry += stride) {
		g_autofree char *name = cell_text(structs, entry, name_at);
		/* A type's name leads the struct; its number follows `_flags`. */
		size_t size = name ? flag_size(structs, entry, type_at, type_at < flags_at) : 0;

		if (!size)
			continue;
		store(structs, structs->flag_addresses, name, cell(entry, address_at, 8));
		store(structs, structs->flag_sizes, name, size);
		store(structs, structs->flag_origins, name, cell(entry, flags_at, 4));
	}
	return true;
}

struct vmstructs *vmstructs_read(struct process *process, const struct symbols *exported,
				 struct error *err)
{
	g_autoptr(vmstructs_t) structs = g_new0(struct vmstructs, 1);
	struct table table = { .structs = structs, .exported = exported };

	structs->process = process_for_many_reads(process);
	structs->keys = g_string_chunk_new(PAGE_BYTES);
	structs->fields = g_hash_table_new(g_str_hash, g_str_equal);
	structs->sizes = g_hash_table_new(g_str_hash, g_str_equal);
	structs->constants = g_hash_table_new(g_str_hash, g_str_equal);
	structs->flag_addresses = g_hash_table_new(g_str_hash, g_str_equal);
	structs->flag_sizes = g_hash_table_new(g_str_hash, g_str_equal);
	structs->flag_origins = g_hash_table_new(g_str_hash, g_str_equal);

	read_fields(&table);
	read_sizes(&table);
	if (table.broken || !read_flags(structs)) {
		fail(err, "the JVM's VMStructs tables cannot be read");
		return NULL;
	}
	read_constants(&table); /* few features need them, so a JVM may be without */
	/* So that a target costs no descriptor for its memory while it is traced. */
	process_unref(structs->process);
	structs->process = process_ref(process);
	return g_steal_pointer(&structs);
}

void vmstructs_free(struct vmstructs *structs)
{
	if (!structs)
		return;
	g_hash_table_unref(structs->fields);
	g_hash_table_unref(structs->sizes);
	g_hash_table_unref(structs->constants);
	g_hash_table_unref(structs->flag_addresses);
	g_hash_table_unref(structs->flag_sizes);
	g_hash_table_unref(structs->flag_origins);
	g_string_chunk_free(structs->keys);
	process_unref(structs->process);
	g_free(structs);
}

bool vmstructs_field(const struct vmstructs *structs, const char *key, uint64_t *out)
{
	return fetch(structs->fields, key, out);
}

bool vmstructs_sizeof(const struct vmstructs *structs, const char *type, uint64_t *out)
{
	return fetch(structs->sizes, type, out);
}

bool vmstructs_static(const struct vmstructs *structs, const char *key, void *out, size_t size)
{
	uint64_t address;

	return vmstructs_field(structs, key, &address) &&
	       process_read(structs->process, address, out, size);
}

char *vmstructs_static_text(const struct vmstructs *structs, const char *key, size_t limit)
{
	g_autofree char *bytes = g_malloc0(limit);
	uint64_t address;

	if (!vmstructs_static(structs, key, &address, sizeof(address)))
		return NULL;

	/* A short string may end just before an unmapped page. */
	size_t on_first_page = MIN(limit - 1, PAGE_BYTES - address % PAGE_BYTES);

	if (!process_read(structs->process, address, bytes, limit - 1) &&
	    !process_read(structs->process, address, bytes, on_first_page))
		return NULL;
	return valid_text(bytes, limit - 1);
}

bool vmstructs_flag(const struct vmstructs *structs, const char *name, uint64_t *out)
{
	uint64_t address, size;

	*out = 0;
	return fetch(structs->flag_addresses, name, &address) &&
	       fetch(structs->flag_sizes, name, &size) &&
	       process_read(structs->process, address, out, size);
}

bool vmstructs_flag_is(const struct vmstructs *structs, const char *name, bool wanted)
{
	uint64_t value;

	return vmstructs_flag(structs, name, &value) && (value != 0) == wanted;
}

bool vmstructs_flag_is_set(const struct vmstructs *structs, const char *name)
{
	uint64_t origin;

	return fetch(structs->flag_origins, name, &origin) && origin & FLAG_ORIGIN_MASK;
}

bool vmstructs_flag_is_chosen(const struct vmstructs *structs, const char *name)
{
	uint64_t origin;

	return vmstructs_flag_is_set(structs, name) &&
	       fetch(structs->flag_origins, name, &origin) &&
	       ((origin & FLAG_ORIGIN_MASK) != FLAG_ORIGIN_ERGONOMIC ||
		origin & FLAG_WAS_ON_COMMAND_LINE);
}

static bool fetch_all(GHashTable *map, const struct wanted_field *wanted, struct error *err)
{
	for (; wanted->key; wanted++)
		if (!fetch(map, wanted->key, wanted->into))
			return fail(err, "this JVM's VMStructs lack %s", wanted->key);
	return true;
}

bool vmstructs_fields(const struct vmstructs *structs, const struct wanted_field *wanted,
		      struct error *err)
{
	return fetch_all(structs->fields, wanted, err);
}

bool vmstructs_sizes(const struct vmstructs *structs, const struct wanted_field *wanted,
		     struct error *err)
{
	return fetch_all(structs->sizes, wanted, err);
}

bool vmstructs_constants(const struct vmstructs *structs, const struct wanted_field *wanted,
			 struct error *err)
{
	return fetch_all(structs->constants, wanted, err);
}
