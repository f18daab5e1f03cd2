#include "runtime/hotspot/gc_objects.h"

#include <string.h>

#define VTABLE_HEADER_BYTES 16
#define MAX_HEAP_OBJECT_BYTES 65536
#define NO_GC_ID UINT32_MAX
/* Lower words are numbers, and not worth a system call. */
#define LOWEST_POINTER (1 << 16)

/* 0 if it cannot be read. */
static uint64_t word_at(const struct jvm *jvm, uint64_t address)
{
	uint64_t word;

	return process_read(jvm->process, address, &word, sizeof(word)) ? word : 0;
}

/* The address of a field, under the first of its names that this JDK has, or 0. */
static uint64_t field_of(const struct jvm *jvm, uint64_t object, const char *const *names)
{
	uint64_t offset;

	for (; *names; names++)
		if (vmstructs_field(jvm->structs, *names, &offset))
			return object + offset;
	return 0;
}

#define FIELD(jvm, object, ...) field_of(jvm, object, (const char *const[]){ __VA_ARGS__, NULL })
#define FOLLOW(jvm, object, ...) word_at(jvm, FIELD(jvm, object, __VA_ARGS__))

static bool small_offset(const struct jvm *jvm, const char *name, __u16 *out)
{
	uint64_t offset;

	if (!vmstructs_field(jvm->structs, name, &offset) || offset > INT16_MAX)
		return false;
	*out = (__u16)offset;
	return true;
}

static uint64_t heap_of(const struct jvm *jvm)
{
	return FOLLOW(jvm, 0, "Universe::_collectedHeap");
}

/* What the first word of an object of that class is, or 0. */
static uint64_t vtable_of(const struct planning *planning, const char *class)
{
	g_autofree char *name = g_strdup_printf("_ZTV%zu%s", strlen(class), class);
	uint64_t address = symbols_address(planning->symbols, name);

	return address ? address + VTABLE_HEADER_BYTES : 0;
}

bool gc_find_common(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_gc *gc = &planning->state->gc;
	uint64_t heap_max_bytes = 0;

	vmstructs_flag(jvm->structs, "MaxHeapSize", &heap_max_bytes);
	gc->heap_max_bytes = heap_max_bytes;
	gc->vm_thread_at = symbols_address(planning->symbols, "_ZN8VMThread10_vm_threadE");
	gc->operation_at = symbols_address(planning->symbols, "_ZN8VMThread17_cur_vm_operationE");
	if (!small_offset(jvm, "NamedThread::_processed_thread", &gc->thread_id_offset) ||
	    !small_offset(jvm, "GrowableArray<int>::_data", &gc->array_data_offset))
		return false;
	gc->thread_id_offset += sizeof(uint64_t); /* _gc_id is the member after it */
	return gc->heap_max_bytes && gc->vm_thread_at && gc->operation_at;
}

/* VMStructs does not say where the heap keeps its threads, but their vtables give them away. */
static uint64_t pointed_to_by_heap(const struct planning *planning, const char *heap_class,
				   const char *class)
{
	const struct jvm *jvm = planning->jvm;
	uint64_t vtable = vtable_of(planning, class), size;

	if (!vtable || !vmstructs_sizeof(jvm->structs, heap_class, &size) ||
	    size > MAX_HEAP_OBJECT_BYTES)
		return 0;

	g_autofree uint64_t *words = g_malloc(size);

	if (!process_read(jvm->process, heap_of(jvm), words, size))
		return 0;
	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (words[i] >= LOWEST_POINTER && words[i] % sizeof(*words) == 0 &&
		    word_at(jvm, words[i]) == vtable)
			return words[i];
	return 0;
}

static bool holds_gc_id(const struct planning *planning, uint64_t address)
{
	struct process *process = planning->jvm->process;
	uint32_t id, next_id;

	return process_read(process, address, &id, sizeof(id)) &&
	       process_read(process, symbols_address(planning->symbols, "_ZN4GCId8_next_idE"),
			    &next_id, sizeof(next_id)) &&
	       (id == NO_GC_ID || id < next_id);
}

bool gc_find_tracers(const struct planning *planning, const struct gc_scheme *scheme)
{
	struct hotspot_gc *gc = &planning->state->gc;
	uint64_t id_offset = gc->offsets.tracer_id ? gc->offsets.tracer_id : gc->thread_id_offset;

	memset(gc->tracers, 0, sizeof(gc->tracers));
	for (size_t i = 0; i < MAX_TRACERS && scheme->tracers[i].name; i++) {
		const struct tracer_class *class = &scheme->tracers[i];
		struct hotspot_tracer *found = &gc->tracers[i];

		found->vtable = vtable_of(planning, class->name);
		found->kind = class->kind;
		found->style = class->style;
		if (!found->vtable)
			return false;
		if (!class->driver)
			continue;
		found->id_at =
			pointed_to_by_heap(planning, scheme->heap, class->driver) + id_offset;
		if (!holds_gc_id(planning, found->id_at))
			return false;
	}
	return true;
}

static uint64_t serial_old_space(const struct jvm *jvm)
{
	uint64_t heap = heap_of(jvm);
	uint64_t generations = FIELD(jvm, heap, "GenCollectedHeap::_gens");
	uint64_t old = generations ? word_at(jvm, generations + sizeof(uint64_t))
				   : FOLLOW(jvm, heap, "SerialHeap::_old_gen",
					    "GenCollectedHeap::_old_gen");

	return FOLLOW(jvm, old, "TenuredGeneration::_the_space",
		      "OneContigSpaceCardGeneration::_the_space");
}

bool gc_find_old_generation(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_gc *gc = &planning->state->gc;
	uint64_t space, bottom, top_at;

	if (jvm->collector == COLLECTOR_SERIAL) {
		space = serial_old_space(jvm);
		bottom = FOLLOW(jvm, space, "ContiguousSpace::_bottom", "Space::_bottom");
		top_at = FIELD(jvm, space, "ContiguousSpace::_top");
	} else {
		space = FOLLOW(jvm, FOLLOW(jvm, 0, "ParallelScavengeHeap::_old_gen"),
			       "PSOldGen::_object_space");
		bottom = FOLLOW(jvm, space, "MutableSpace::_bottom", "ImmutableSpace::_bottom");
		top_at = FIELD(jvm, space, "MutableSpace::_top");
	}
	if (!bottom || word_at(jvm, top_at) - bottom > gc->heap_max_bytes)
		return false;
	gc->old_top_at = top_at;
	return true;
}

bool gc_find_thread_counters(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct thread_counters found = {
		.list_at = FIELD(jvm, 0, "ThreadsSMRSupport::_java_thread_list"),
		.exited_bytes_at = symbols_address(planning->symbols,
						   "_ZN13ThreadService23_exited_allocated_bytesE"),
	};

	if (!found.list_at || !found.exited_bytes_at ||
	    !small_offset(jvm, "ThreadsList::_length", &found.length_offset) ||
	    !small_offset(jvm, "ThreadsList::_threads", &found.threads_offset) ||
	    !small_offset(jvm, "Thread::_allocated_bytes", &found.bytes_offset))
		return false;
	planning->state->gc.counters = found;
	return true;
}
