#include "runtime/hotspot/objects.h"

#include <string.h>

#define VTABLE_HEADER_BYTES 16
#define MAX_OBJECT_BYTES 65536
/* Lower words are numbers, and not worth a system call. */
#define LOWEST_POINTER (1 << 16)

uint64_t object_word(const struct jvm *jvm, uint64_t address)
{
	return process_read_number(jvm->process, address, sizeof(uint64_t));
}

uint64_t object_field(const struct jvm *jvm, uint64_t object, const char *const *names)
{
	uint64_t offset;

	for (; *names; names++)
		if (vmstructs_field(jvm->structs, *names, &offset))
			return object + offset;
	return 0;
}

bool object_offset(const struct jvm *jvm, const char *name, __u16 *out)
{
	uint64_t offset;

	if (!vmstructs_field(jvm->structs, name, &offset) || offset > INT16_MAX)
		return false;
	*out = (__u16)offset;
	return true;
}

uint64_t object_vtable(const struct planning *planning, const char *class)
{
	g_autofree char *name = g_strdup_printf("_ZTV%zu%s", strlen(class), class);
	uint64_t address = symbols_address(planning->symbols, name);

	return address ? address + VTABLE_HEADER_BYTES : 0;
}

uint64_t object_heap(const struct jvm *jvm)
{
	return FOLLOW(jvm, 0, "Universe::_collectedHeap");
}

uint64_t object_pointer_to(const struct planning *planning, uint64_t owner, const char *owner_class,
			   const char *class)
{
	const struct jvm *jvm = planning->jvm;
	uint64_t vtable = object_vtable(planning, class), size;

	if (!vtable || !vmstructs_sizeof(jvm->structs, owner_class, &size) ||
	    size > MAX_OBJECT_BYTES)
		return 0;

	g_autofree uint64_t *words = g_malloc(size);

	if (!process_read(jvm->process, owner, words, size))
		return 0;
	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (words[i] >= LOWEST_POINTER && words[i] % sizeof(*words) == 0 &&
		    object_word(jvm, words[i]) == vtable)
			return owner + i * sizeof(*words);
	return 0;
}
