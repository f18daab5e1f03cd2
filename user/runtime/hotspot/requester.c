/* Plans how the adapter names the thread that asked for a pause. It needs no probe of its own. */
#include "runtime/hotspot/objects.h"
#include "runtime/hotspot/safepoint.h"

#include <string.h>

static bool add_gc_operation(struct hotspot_requesters *found, uint64_t name)
{
	if (found->gc_operation_count == MAX_GC_OPERATIONS)
		return false;
	found->gc_operations[found->gc_operation_count++] = (__u32)name;
	return true;
}

/* Those of other collectors do no harm, except that they take up room. */
static bool may_run(const struct jvm *jvm, const char *operation)
{
	return operation_is_gc(operation, false) && (jvm->collector == COLLECTOR_SHENANDOAH ||
						     !g_str_has_prefix(operation, "Shenandoah"));
}

static bool list_by_type(const struct jvm *jvm, struct hotspot_requesters *found)
{
	for (guint type = 0; type < jvm->operation_names->len; type++)
		if (may_run(jvm, jvm->operation_names->pdata[type]) &&
		    !add_gc_operation(found, type))
			return false;
	return jvm->operation_names->len > 0;
}

/* Up to JDK 11 an operation goes by its type() method. Its class is its name after "VM_". */
static bool list_by_code(const struct planning *planning, struct hotspot_requesters *found)
{
	g_autoptr(GArray) methods = symbols_match(planning->symbols, "_ZNK*VM_*4typeEv");

	for (guint i = 0; i < methods->len; i++) {
		const struct symbol *method = &g_array_index(methods, struct symbol, i);
		const char *class = strstr(method->name, "VM_") + strlen("VM_");
		g_autofree char *name = g_strndup(class, strlen(class) - strlen("4typeEv"));

		if (may_run(planning->jvm, name) && !add_gc_operation(found, method->address))
			return false;
	}
	return methods->len > 0;
}

void requester_plan(const struct planning *planning)
{
	const struct jvm *jvm = planning->jvm;
	const struct hotspot_safepoints *safepoints = &planning->state->safepoints;
	struct hotspot_requesters found = {
		.operation_at =
			symbols_address(planning->symbols, "_ZN8VMThread17_cur_vm_operationE"),
	};

	if (!found.operation_at || !plan_has_feature(planning->plan, "ttsp")) {
		plan_unavailable(planning->plan, "requester", NEEDS_SYMBOLS,
				 image_name(jvm->image));
	} else if ((object_offset(jvm, "JavaThread::_osthread", &found.os_thread_offset) ||
		    object_offset(jvm, "Thread::_osthread", &found.os_thread_offset)) &&
		   object_offset(jvm, "OSThread::_thread_id", &found.tid_offset) &&
		   (safepoints->type_at ? list_by_type(jvm, &found)
					: list_by_code(planning, &found))) {
		planning->state->requesters = found;
		plan_provides(planning->plan, "requester", "symbols");
	} else {
		plan_unavailable(planning->plan, "requester",
				 "this JVM does not describe its threads and operations");
	}
}
