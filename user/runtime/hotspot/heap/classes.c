#include "runtime/hotspot/heap/classes.h"

#include "runtime/hotspot/symbol_text.h"

#define MAX_NAME_BYTES (8 << 20)
/* Of all loaders and their classes. It ends a list that leads in a circle. */
#define MAX_LISTED (1 << 21)

/* The parts of a negative Klass::_layout_helper. A positive one is a size, and a flag. */
#define ARRAY_HEADER_BYTES(helper) ((helper) >> 16 & 0xff)
#define ARRAY_ELEMENT_SHIFT(helper) ((helper)&0x3f)
#define INSTANCE_BYTES(helper) ((helper) & ~7U)
#define MAX_ARRAY_HEADER_BYTES 32
#define MAX_ELEMENT_SHIFT 3
/* A class has 65,535 fields at most, but it may inherit more. */
#define MAX_INSTANCE_BYTES (16 << 20)

struct classes *classes_new(const struct heap_layout *layout)
{
	struct classes *classes = g_new0(struct classes, 1);

	classes->layout = layout;
	classes->by_address = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
	classes->names = g_string_chunk_new(1 << 16);
	classes->pending = g_ptr_array_new();
	return classes;
}

void classes_free(struct classes *classes)
{
	g_hash_table_unref(classes->by_address);
	g_string_chunk_free(classes->names);
	g_ptr_array_unref(classes->pending);
	g_free(classes);
}

struct class *classes_known(const struct classes *classes, uint64_t address)
{
	return g_hash_table_lookup(classes->by_address, &address);
}

/* The vtable of a class from a CDS archive is a copy outside libjvm, so this tests an entry. */
static bool is_of_libjvm(const struct heap_layout *layout, uint64_t object)
{
	uint64_t function = resident_word(layout->memory, resident_word(layout->memory, object));

	return function - layout->classes.code_start < layout->classes.code_bytes;
}

static char *read_name(const struct heap_layout *layout, uint64_t class)
{
	const struct class_layout *at = &layout->classes;
	uint64_t address = resident_word(layout->memory, class + at->name);
	struct symbol_bytes symbol = {
		.length = resident_number(layout->memory, address + at->symbol_length, 2),
	};

	resident_read(layout->memory, address + at->symbol_body, symbol.bytes,
		      MIN(symbol.length, MAX_SYMBOL_BYTES));
	return symbol_class_name(&symbol);
}

static bool find_shape(struct class *class, uint32_t helper, const char *name)
{
	bool is_array = helper > INT32_MAX;

	class->fixed_bytes = is_array ? ARRAY_HEADER_BYTES(helper) : INSTANCE_BYTES(helper);
	class->element_shift = is_array ? ARRAY_ELEMENT_SHIFT(helper) : 0;
	if (is_array)
		class->shape = SHAPE_ARRAY;
	else if (!strcmp(name, "java.lang.Class"))
		class->shape = SHAPE_MIRROR;
	else if (!strcmp(name, "jdk.internal.vm.StackChunk"))
		class->shape = SHAPE_STACK_CHUNK;
	return is_array == g_str_has_suffix(name, "[]") && class->fixed_bytes >= WORD_BYTES &&
	       class->fixed_bytes <= (is_array ? MAX_ARRAY_HEADER_BYTES : MAX_INSTANCE_BYTES) &&
	       class->element_shift <= MAX_ELEMENT_SHIFT;
}

struct class *classes_read(struct classes *classes, uint64_t address)
{
	const struct heap_layout *layout = classes->layout;
	struct class *known = classes_known(classes, address), class = { .address = address };

	if (known || address % WORD_BYTES ||
	    g_hash_table_size(classes->by_address) == MAX_CLASSES || !is_of_libjvm(layout, address))
		return known;

	g_autofree char *name = read_name(layout, address);
	uint64_t helper = resident_number(layout->memory, address + layout->classes.layout_helper,
					  sizeof(int32_t));

	if (!name || !find_shape(&class, (uint32_t)helper, name))
		return NULL;
	classes->name_bytes += strlen(name);
	class.name = classes->name_bytes <= MAX_NAME_BYTES
			     ? g_string_chunk_insert(classes->names, name)
			     : "[other classes]";
	known = g_memdup2(&class, sizeof(class));
	g_hash_table_insert(classes->by_address, &known->address, known);
	return known;
}

void classes_commit(struct classes *classes, enum space space)
{
	for (guint i = 0; i < classes->pending->len; i++) {
		struct class *class = classes->pending->pdata[i];

		class->instances += class->pending_instances;
		class->bytes[space] += class->pending_bytes;
	}
	classes_discard(classes);
}

void classes_discard(struct classes *classes)
{
	for (guint i = 0; i < classes->pending->len; i++) {
		struct class *class = classes->pending->pdata[i];

		class->pending_instances = class->pending_bytes = 0;
	}
	g_ptr_array_set_size(classes->pending, 0);
}

static void mark_loaded(const struct classes *classes)
{
	const struct class_layout *at = &classes->layout->classes;
	struct resident *memory = classes->layout->memory;
	size_t steps = 0;

	for (uint64_t loader = resident_word(memory, at->loaders_at);
	     loader && steps++ < MAX_LISTED;
	     loader = resident_word(memory, loader + at->next_loader)) {
		for (uint64_t address = resident_word(memory, loader + at->first_class);
		     address && steps++ < MAX_LISTED;
		     address = resident_word(memory, address + at->next_class)) {
			struct class *class = classes_known(classes, address);

			if (class)
				class->is_loaded = true;
		}
	}
}

void classes_drop_unloaded(struct classes *classes, uint64_t dropped_bytes[SPACE_COUNT])
{
	const struct heap_layout *layout = classes->layout;
	GHashTableIter iterator;

	if (!layout->classes.loaders_at)
		return;
	mark_loaded(classes);
	g_hash_table_iter_init(&iterator, classes->by_address);
	for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
		struct class *class = value;

		/* A CDS archive has objects of classes that get a loader only when used. */
		if (class->is_loaded ||
		    (!resident_word(layout->memory, class->address + layout->classes.loader) &&
		     is_of_libjvm(layout, class->address)))
			continue;
		class->instances = 0;
		for (enum space space = 0; space < SPACE_COUNT; space++) {
			dropped_bytes[space] += class->bytes[space];
			class->bytes[space] = 0;
		}
	}
}
