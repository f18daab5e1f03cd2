/* Names for JVMTI's numbers, through JDK 25. They are spelt out so that the build needs no JDK. */
#include "lookup.h"

#include <gctrace/translate.h>

int gctranslate_jvmti_event(char *buffer, size_t size, uint64_t event)
{
	static const char *const names[] = {
		[50] = "JVMTI_EVENT_VM_INIT",
		[51] = "JVMTI_EVENT_VM_DEATH",
		[52] = "JVMTI_EVENT_THREAD_START",
		[53] = "JVMTI_EVENT_THREAD_END",
		[54] = "JVMTI_EVENT_CLASS_FILE_LOAD_HOOK",
		[55] = "JVMTI_EVENT_CLASS_LOAD",
		[56] = "JVMTI_EVENT_CLASS_PREPARE",
		[57] = "JVMTI_EVENT_VM_START",
		[58] = "JVMTI_EVENT_EXCEPTION",
		[59] = "JVMTI_EVENT_EXCEPTION_CATCH",
		[60] = "JVMTI_EVENT_SINGLE_STEP",
		[61] = "JVMTI_EVENT_FRAME_POP",
		[62] = "JVMTI_EVENT_BREAKPOINT",
		[63] = "JVMTI_EVENT_FIELD_ACCESS",
		[64] = "JVMTI_EVENT_FIELD_MODIFICATION",
		[65] = "JVMTI_EVENT_METHOD_ENTRY",
		[66] = "JVMTI_EVENT_METHOD_EXIT",
		[67] = "JVMTI_EVENT_NATIVE_METHOD_BIND",
		[68] = "JVMTI_EVENT_COMPILED_METHOD_LOAD",
		[69] = "JVMTI_EVENT_COMPILED_METHOD_UNLOAD",
		[70] = "JVMTI_EVENT_DYNAMIC_CODE_GENERATED",
		[71] = "JVMTI_EVENT_DATA_DUMP_REQUEST",
		[73] = "JVMTI_EVENT_MONITOR_WAIT",
		[74] = "JVMTI_EVENT_MONITOR_WAITED",
		[75] = "JVMTI_EVENT_MONITOR_CONTENDED_ENTER",
		[76] = "JVMTI_EVENT_MONITOR_CONTENDED_ENTERED",
		[80] = "JVMTI_EVENT_RESOURCE_EXHAUSTED",
		[81] = "JVMTI_EVENT_GARBAGE_COLLECTION_START",
		[82] = "JVMTI_EVENT_GARBAGE_COLLECTION_FINISH",
		[83] = "JVMTI_EVENT_OBJECT_FREE",
		[84] = "JVMTI_EVENT_VM_OBJECT_ALLOC",
		[86] = "JVMTI_EVENT_SAMPLED_OBJECT_ALLOC",
		[87] = "JVMTI_EVENT_VIRTUAL_THREAD_START",
		[88] = "JVMTI_EVENT_VIRTUAL_THREAD_END",
	};

	return LOOKUP(buffer, size, names, event);
}

int gctranslate_jvmti_error(char *buffer, size_t size, uint64_t error)
{
	static const char *const names[] = {
		[0] = "JVMTI_ERROR_NONE",
		[10] = "JVMTI_ERROR_INVALID_THREAD",
		[11] = "JVMTI_ERROR_INVALID_THREAD_GROUP",
		[12] = "JVMTI_ERROR_INVALID_PRIORITY",
		[13] = "JVMTI_ERROR_THREAD_NOT_SUSPENDED",
		[14] = "JVMTI_ERROR_THREAD_SUSPENDED",
		[15] = "JVMTI_ERROR_THREAD_NOT_ALIVE",
		[20] = "JVMTI_ERROR_INVALID_OBJECT",
		[21] = "JVMTI_ERROR_INVALID_CLASS",
		[22] = "JVMTI_ERROR_CLASS_NOT_PREPARED",
		[23] = "JVMTI_ERROR_INVALID_METHODID",
		[24] = "JVMTI_ERROR_INVALID_LOCATION",
		[25] = "JVMTI_ERROR_INVALID_FIELDID",
		[26] = "JVMTI_ERROR_INVALID_MODULE",
		[31] = "JVMTI_ERROR_NO_MORE_FRAMES",
		[32] = "JVMTI_ERROR_OPAQUE_FRAME",
		[34] = "JVMTI_ERROR_TYPE_MISMATCH",
		[35] = "JVMTI_ERROR_INVALID_SLOT",
		[40] = "JVMTI_ERROR_DUPLICATE",
		[41] = "JVMTI_ERROR_NOT_FOUND",
		[50] = "JVMTI_ERROR_INVALID_MONITOR",
		[51] = "JVMTI_ERROR_NOT_MONITOR_OWNER",
		[52] = "JVMTI_ERROR_INTERRUPT",
		[60] = "JVMTI_ERROR_INVALID_CLASS_FORMAT",
		[61] = "JVMTI_ERROR_CIRCULAR_CLASS_DEFINITION",
		[62] = "JVMTI_ERROR_FAILS_VERIFICATION",
		[63] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED",
		[64] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED",
		[65] = "JVMTI_ERROR_INVALID_TYPESTATE",
		[66] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED",
		[67] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED",
		[68] = "JVMTI_ERROR_UNSUPPORTED_VERSION",
		[69] = "JVMTI_ERROR_NAMES_DONT_MATCH",
		[70] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED",
		[71] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED",
		[72] = "JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED",
		[73] = "JVMTI_ERROR_UNSUPPORTED_OPERATION",
		[79] = "JVMTI_ERROR_UNMODIFIABLE_CLASS",
		[80] = "JVMTI_ERROR_UNMODIFIABLE_MODULE",
		[98] = "JVMTI_ERROR_NOT_AVAILABLE",
		[99] = "JVMTI_ERROR_MUST_POSSESS_CAPABILITY",
		[100] = "JVMTI_ERROR_NULL_POINTER",
		[101] = "JVMTI_ERROR_ABSENT_INFORMATION",
		[102] = "JVMTI_ERROR_INVALID_EVENT_TYPE",
		[103] = "JVMTI_ERROR_ILLEGAL_ARGUMENT",
		[104] = "JVMTI_ERROR_NATIVE_METHOD",
		[106] = "JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED",
		[110] = "JVMTI_ERROR_OUT_OF_MEMORY",
		[111] = "JVMTI_ERROR_ACCESS_DENIED",
		[112] = "JVMTI_ERROR_WRONG_PHASE",
		[113] = "JVMTI_ERROR_INTERNAL",
		[115] = "JVMTI_ERROR_UNATTACHED_THREAD",
		[116] = "JVMTI_ERROR_INVALID_ENVIRONMENT",
	};

	return LOOKUP(buffer, size, names, error);
}

int gctranslate_jvmti_phase(char *buffer, size_t size, uint64_t phase)
{
	static const char *const names[] = {
		[1] = "JVMTI_PHASE_ONLOAD", [2] = "JVMTI_PHASE_PRIMORDIAL",
		[4] = "JVMTI_PHASE_LIVE",   [6] = "JVMTI_PHASE_START",
		[8] = "JVMTI_PHASE_DEAD",
	};

	return LOOKUP(buffer, size, names, phase);
}

int gctranslate_jvmti_root_kind(char *buffer, size_t size, uint64_t kind)
{
	static const char *const names[] = {
		[1] = "JVMTI_HEAP_ROOT_JNI_GLOBAL", [2] = "JVMTI_HEAP_ROOT_SYSTEM_CLASS",
		[3] = "JVMTI_HEAP_ROOT_MONITOR",    [4] = "JVMTI_HEAP_ROOT_STACK_LOCAL",
		[5] = "JVMTI_HEAP_ROOT_JNI_LOCAL",  [6] = "JVMTI_HEAP_ROOT_THREAD",
		[7] = "JVMTI_HEAP_ROOT_OTHER",
	};

	return LOOKUP(buffer, size, names, kind);
}

int gctranslate_jvmti_ref_kind(char *buffer, size_t size, uint64_t kind)
{
	static const char *const names[] = {
		[1] = "JVMTI_REFERENCE_CLASS",	       [2] = "JVMTI_REFERENCE_FIELD",
		[3] = "JVMTI_REFERENCE_ARRAY_ELEMENT", [4] = "JVMTI_REFERENCE_CLASS_LOADER",
		[5] = "JVMTI_REFERENCE_SIGNERS",       [6] = "JVMTI_REFERENCE_PROTECTION_DOMAIN",
		[7] = "JVMTI_REFERENCE_INTERFACE",     [8] = "JVMTI_REFERENCE_STATIC_FIELD",
		[9] = "JVMTI_REFERENCE_CONSTANT_POOL",
	};

	return LOOKUP(buffer, size, names, kind);
}

int gctranslate_jvmti_heap_ref_kind(char *buffer, size_t size, uint64_t kind)
{
	static const char *const names[] = {
		[1] = "JVMTI_HEAP_REFERENCE_CLASS",
		[2] = "JVMTI_HEAP_REFERENCE_FIELD",
		[3] = "JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT",
		[4] = "JVMTI_HEAP_REFERENCE_CLASS_LOADER",
		[5] = "JVMTI_HEAP_REFERENCE_SIGNERS",
		[6] = "JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN",
		[7] = "JVMTI_HEAP_REFERENCE_INTERFACE",
		[8] = "JVMTI_HEAP_REFERENCE_STATIC_FIELD",
		[9] = "JVMTI_HEAP_REFERENCE_CONSTANT_POOL",
		[10] = "JVMTI_HEAP_REFERENCE_SUPERCLASS",
		[21] = "JVMTI_HEAP_REFERENCE_JNI_GLOBAL",
		[22] = "JVMTI_HEAP_REFERENCE_SYSTEM_CLASS",
		[23] = "JVMTI_HEAP_REFERENCE_MONITOR",
		[24] = "JVMTI_HEAP_REFERENCE_STACK_LOCAL",
		[25] = "JVMTI_HEAP_REFERENCE_JNI_LOCAL",
		[26] = "JVMTI_HEAP_REFERENCE_THREAD",
		[27] = "JVMTI_HEAP_REFERENCE_OTHER",
	};

	return LOOKUP(buffer, size, names, kind);
}

int gctranslate_jvmti_thread_state(char *buffer, size_t size, uint64_t state)
{
	/* From the general to the particular, which is not the order of the bits. */
	static const struct {
		uint64_t bit;
		const char *name;
	} flags[] = {
		{ 0x1, "ALIVE" },
		{ 0x2, "TERMINATED" },
		{ 0x4, "RUNNABLE" },
		{ 0x80, "WAITING" },
		{ 0x10, "WAITING_INDEFINITELY" },
		{ 0x20, "WAITING_WITH_TIMEOUT" },
		{ 0x40, "SLEEPING" },
		{ 0x100, "IN_OBJECT_WAIT" },
		{ 0x200, "PARKED" },
		{ 0x400, "BLOCKED_ON_MONITOR_ENTER" },
		{ 0x100000, "SUSPENDED" },
		{ 0x200000, "INTERRUPTED" },
		{ 0x400000, "IN_NATIVE" },
	};
	char text[GCTRANSLATE_MAX];
	size_t length = 0;

	if (!state)
		return snprintf(buffer, size, "NEW");
	for (size_t i = 0; i < sizeof(flags) / sizeof(flags[0]); i++) {
		if (state & flags[i].bit)
			length += (size_t)snprintf(text + length, sizeof(text) - length, " %s",
						   flags[i].name);
		state &= ~flags[i].bit;
	}
	if (state)
		snprintf(text + length, sizeof(text) - length, " 0x%" PRIx64, state);
	return snprintf(buffer, size, "%s", text + 1);
}
