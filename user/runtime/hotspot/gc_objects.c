#include "runtime/hotspot/gc_objects.h"

#include "runtime/hotspot/objects.h"

#include <string.h>

#define NO_GC_ID UINT32_MAX

bool gc_find_common(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	struct hotspot_gc *gc = &planning->state->gc;
	uint64_t heap_max_bytes = 0;

	vmstructs_flag(jvm->structs, "MaxHeapSize", &heap_max_bytes);
	gc->heap_max_bytes = heap_max_bytes;
	gc->vm_thread_at = symbols_address(planning->symbols, "_ZN8VMThread10_vm_threadE");
	if (!object_offset(jvm, "NamedThread::_processed_thread", &gc->thread_id_offset) ||
	    !object_offset(jvm, "GrowableArray<int>::_data", &gc->array_data_offset))
		return false;
	gc->thread_id_offset += sizeof(uint64_t); /* _gc_id is the member after it */
	return gc->heap_max_bytes && gc->vm_thread_at;
}

/* The object that has a cycle's id. The heap points to it, except under CMS. */
static uint64_t driver_of(const struct planning *planning, const struct gc_scheme *scheme,
			  const struct tracer_class *class)
{
	const struct jvm *jvm = planning->jvm;
	uint64_t owner =
		scheme->owner ? object_word(jvm, symbols_address(planning->symbols, scheme->owner))
			      : object_heap(jvm);

	if (!scheme->heap)
		return object_word(jvm, owner) == object_vtable(planning, class->driver) ? owner
											 : 0;
	return object_word(jvm, object_pointer_to(planning, owner, scheme->heap, class->driver));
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

		found->vtable = object_vtable(planning, class->name);
		found->index = (__u8)i;
		found->kind = class->kind;
		found->style = class->style;
		if (!found->vtable)
			return false;
		if (!class->driver)
			continue;
		if (scheme->find_driver) {
			found->driver_at = scheme->find_driver(planning);
			if (!found->driver_at)
				return false;
			continue;
		}
		found->id_at = driver_of(planning, scheme, class) + id_offset;
		if (!holds_gc_id(planning, found->id_at))
			return false;
	}
	return true;
}

bool gc_find_allocation_operations(const struct planning *planning)
{
	/* No JDK has more of these than there is room for. */
	static const char *const classes[] = {
		"VM_G1CollectForAllocation",	 "VM_G1IncCollectionPause",
		"VM_GenCollectForAllocation",	 "VM_SerialCollectForAllocation",
		"VM_ParallelGCFailedAllocation", "VM_ParallelCollectForAllocation",
	};
	__u64 *vtables = planning->state->gc.triggers.operations;
	size_t count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(classes) && count < MAX_ALLOCATION_OPERATIONS; i++) {
		vtables[count] = object_vtable(planning, classes[i]);
		count += vtables[count] != 0;
	}
	return count && planning->state->requesters.operation_at;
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
	    !object_offset(jvm, "ThreadsList::_length", &found.length_offset) ||
	    !object_offset(jvm, "ThreadsList::_threads", &found.threads_offset) ||
	    !object_offset(jvm, "Thread::_allocated_bytes", &found.bytes_offset))
		return false;
	planning->state->gc.counters = found;
	return true;
}
