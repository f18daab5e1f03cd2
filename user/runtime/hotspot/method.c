#include "runtime/hotspot/method.h"

#include "runtime/hotspot/symbol_text.h"

#include <inttypes.h>
#include <string.h>

#define ACC_NATIVE 0x100
#define HAS_LINE_TABLE 1
#define LINE_TABLE_ESCAPE 0xff
#define FIRST_JDK_WITHOUT_ZERO_BYTES 20

bool method_find_names(const struct vmstructs *structs, struct hotspot_methods *names,
		       struct error *err)
{
	uint64_t found[sizeof(*names) / sizeof(uint64_t)];
#define SLOT(member) &found[offsetof(struct hotspot_methods, member) / sizeof(uint64_t)]
	const struct wanted_field fields[] = {
		{ "Method::_constMethod", SLOT(const_method) },
		{ "ConstMethod::_constants", SLOT(constants) },
		{ "ConstMethod::_name_index", SLOT(name_index) },
		{ "ConstantPool::_pool_holder", SLOT(pool_holder) },
		{ "Klass::_name", SLOT(class_name) },
		{ "Symbol::_length", SLOT(symbol_length) },
		{ "Symbol::_body", SLOT(symbol_body) },
		{ 0 },
	};
	const struct wanted_field sizes[] = { { "ConstantPool", SLOT(pool_header_bytes) }, { 0 } };

	if (!vmstructs_fields(structs, fields, err) || !vmstructs_sizes(structs, sizes, err))
		return false;
	memcpy(names, found, sizeof(*names));
	return true;
}

bool method_find_layout(const struct jvm *jvm, struct method_layout *layout, struct error *err)
{
	const struct vmstructs *structs = jvm->structs;
	bool nested = vmstructs_field(structs, "ConstMethod::_flags._flags", &layout->const_flags);
	bool in_pool = vmstructs_field(structs, "ConstantPool::_source_file_name_index",
				       &layout->source_index);
	const struct wanted_field fields[] = {
		{ "Method::_access_flags", &layout->access_flags },
		{ "ConstMethod::_code_size", &layout->code_size },
		{ nested ? "ConstMethod::_flags._flags" : "ConstMethod::_flags",
		  &layout->const_flags },
		{ in_pool ? "ConstantPool::_source_file_name_index"
			  : "InstanceKlass::_source_file_name_index",
		  &layout->source_index },
		{ 0 },
	};
	const struct wanted_field sizes[] = { { "ConstMethod", &layout->const_header_bytes },
					      { 0 } };

	layout->source_index_in_pool = in_pool;
	layout->excluded_bytes = jvm->jdk >= FIRST_JDK_WITHOUT_ZERO_BYTES;
	return method_find_names(structs, &layout->names, err) &&
	       vmstructs_fields(structs, fields, err) && vmstructs_sizes(structs, sizes, err);
}

static struct symbol_bytes symbol_at(struct peek *peek, const struct hotspot_methods *names,
				     uint64_t address)
{
	struct symbol_bytes symbol = { .length = peek_number(peek, address + names->symbol_length,
							     2) };

	peek_bytes(peek, address + names->symbol_body, symbol.bytes,
		   MIN(symbol.length, MAX_SYMBOL_BYTES));
	return symbol;
}

static bool append_symbol(struct peek *peek, const struct hotspot_methods *names, uint64_t address,
			  GString *out)
{
	struct symbol_bytes symbol = symbol_at(peek, names, address);

	return symbol_append(&symbol, out);
}

char *class_describe(struct peek *peek, const struct hotspot_methods *names, uint64_t class)
{
	struct symbol_bytes symbol =
		symbol_at(peek, names, peek_word(peek, class + names->class_name));

	return symbol_class_name(&symbol);
}

static int32_t signed_number(struct peek *peek, const struct method_layout *layout, uint64_t *at)
{
	uint32_t folded = peek_compressed(peek, at, layout->excluded_bytes);

	return (int32_t)(folded >> 1 ^ -(folded & 1));
}

/* The table follows the bytecodes, as steps in index and line that need not be in order. */
static int64_t line_of(struct peek *peek, const struct method_layout *layout, uint64_t constant,
		       int64_t bci)
{
	uint64_t at = constant + layout->const_header_bytes +
		      peek_number(peek, constant + layout->code_size, 2);
	int64_t start = 0, line = 0, best_start = 0, best_line = 0;

	if (!(peek_number(peek, constant + layout->const_flags, 1) & HAS_LINE_TABLE))
		return 0;
	for (unsigned int entries = 0; entries <= UINT16_MAX; entries++) {
		int64_t step = (int64_t)peek_number(peek, at++, 1);

		if (!step)
			return best_line;
		start += step == LINE_TABLE_ESCAPE ? signed_number(peek, layout, &at) : step >> 3;
		line += step == LINE_TABLE_ESCAPE ? signed_number(peek, layout, &at) : step & 7;
		if (start == bci)
			return line;
		if (start < bci && start >= best_start) {
			best_start = start;
			best_line = line;
		}
	}
	return 0;
}

bool method_is_native(struct peek *peek, const struct method_layout *layout, uint64_t method)
{
	return peek_number(peek, method + layout->access_flags, 2) & ACC_NATIVE;
}

int64_t method_bci_at(struct peek *peek, const struct method_layout *layout, uint64_t method,
		      uint64_t address)
{
	uint64_t constant = peek_word(peek, method + layout->names.const_method);
	uint64_t size = peek_number(peek, constant + layout->code_size, 2);
	uint64_t bci = address - (constant + layout->const_header_bytes);

	return bci < size ? (int64_t)bci : NO_BCI;
}

char *method_describe(struct peek *peek, const struct method_layout *layout, uint64_t method,
		      int64_t bci)
{
	const struct hotspot_methods *names = &layout->names;
	uint64_t constant = peek_word(peek, method + names->const_method);
	uint64_t pool = peek_word(peek, constant + names->constants);
	uint64_t class = peek_word(peek, pool + names->pool_holder);
	uint64_t entries = pool + names->pool_header_bytes;
	uint64_t name = peek_number(peek, constant + names->name_index, 2);
	uint64_t source = peek_number(
		peek, (layout->source_index_in_pool ? pool : class) + layout->source_index, 2);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!append_symbol(peek, names, peek_word(peek, class + names->class_name), text) ||
	    !append_symbol(peek, names, peek_word(peek, entries + name * sizeof(uint64_t)),
			   g_string_append_c(text, '.')))
		return NULL;
	g_string_append_c(text, '(');
	if (method_is_native(peek, layout, method)) {
		g_string_append(text, "Native Method");
	} else if (source &&
		   append_symbol(peek, names, peek_word(peek, entries + source * sizeof(uint64_t)),
				 text)) {
		int64_t line = line_of(peek, layout, constant, bci);

		if (line > 0)
			g_string_append_printf(text, ":%" PRId64, line);
	} else {
		g_string_append(text, "Unknown Source");
	}
	g_string_append_c(text, ')');
	return peek->failed ? NULL : g_utf8_make_valid(text->str, -1);
}
