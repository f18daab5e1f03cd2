#include "runtime/go/pclntab.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

struct header {
	uint32_t magic;
	uint16_t zero;
	uint8_t instruction_size;
	uint8_t pointer_size;
	uint64_t function_count;
	uint64_t file_count;
	uint64_t text_start;
	/* Where its parts begin. */
	uint64_t names, units, files, values, functions;
};

/* The index has one of these for each function, and one more entry for the end of the last. */
struct index_row {
	uint32_t entry;
	uint32_t record;
};

/* How a function's record begins. */
struct function {
	uint32_t entry;
	uint32_t name;
};

static bool fail_corrupt(struct error *err, const char *detail)
{
	return fail(err, "corrupt table of Go functions (%s)", detail);
}

static struct index_row row_at(const struct pclntab *table, uint32_t index)
{
	struct index_row row;

	memcpy(&row, table->functions + index * sizeof(row), sizeof(row));
	return row;
}

static struct function function_of(const struct pclntab *table, struct index_row row)
{
	struct function function;

	memcpy(&function, table->functions + row.record, sizeof(function));
	return function;
}

static bool check_functions(const struct pclntab *table, struct error *err)
{
	uint32_t previous_entry = 0;

	for (uint32_t i = 0; i < table->function_count; i++) {
		struct index_row row = row_at(table, i);

		if (row.record > table->functions_size - sizeof(struct function))
			return fail_corrupt(err, "a record is out of bounds");

		struct function function = function_of(table, row);

		if (function.entry != row.entry || row.entry < previous_entry)
			return fail_corrupt(err, "the index and the records disagree");
		if (function.name >= table->names_size)
			return fail_corrupt(err, "a name is out of bounds");
		previous_entry = row.entry;
	}
	return true;
}

bool pclntab_parse(const void *bytes, size_t size, struct pclntab *table, struct error *err)
{
	struct header header;

	if (size < sizeof(header))
		return fail_corrupt(err, "the header is cut off");
	memcpy(&header, bytes, sizeof(header));
	if ((header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) || header.zero ||
	    header.pointer_size != sizeof(uint64_t))
		return fail(err,
			    "its table of Go functions has a format (%#x) that gctrace "
			    "does not know",
			    header.magic);
	if (size > PCLNTAB_MAX_BYTES || header.function_count > PCLNTAB_MAX_FUNCTIONS)
		return fail(err,
			    "its table of Go functions is past the limit of %d MiB or %d functions",
			    PCLNTAB_MAX_BYTES >> 20, PCLNTAB_MAX_FUNCTIONS);
	if (header.names < sizeof(header) || header.units < header.names ||
	    header.functions < header.units || header.functions > size ||
	    header.function_count * sizeof(struct index_row) > size - header.functions)
		return fail_corrupt(err, "a part is out of bounds");
	*table = (struct pclntab){
		.function_count = header.function_count,
		.names = (const uint8_t *)bytes + header.names,
		.names_size = header.units - header.names,
		.functions = (const uint8_t *)bytes + header.functions,
		.functions_size = size - header.functions,
	};
	return check_functions(table, err);
}

bool pclntab_find(const struct pclntab *table, const char *name, uint32_t *entry)
{
	size_t size = strlen(name) + 1;
	unsigned int matches = 0;

	for (uint32_t i = 0; i < table->function_count; i++) {
		struct function function = function_of(table, row_at(table, i));

		if (size <= table->names_size - function.name &&
		    !memcmp(table->names + function.name, name, size)) {
			*entry = function.entry;
			matches++;
		}
	}
	return matches == 1;
}

uint32_t pclntab_size(const struct pclntab *table, uint32_t entry)
{
	for (uint32_t i = 0; i < table->function_count; i++)
		if (row_at(table, i).entry > entry)
			return row_at(table, i).entry - entry;
	return 0;
}
