#include "root_counts.h"

/* Both enumerations list the roots in the same order. */
#define ROOT_KIND_LEAD (JVMTI_HEAP_REFERENCE_JNI_GLOBAL - JVMTI_HEAP_ROOT_JNI_GLOBAL)
#define UNUSED __attribute__((unused))

struct walk {
	struct agent_root_counts *counts;
	uint64_t references;
};

/*
 * The roots come first. What looks like one later is on the stack of an unmounted virtual thread,
 * which is an object in the heap, so it counts as a reference.
 */
static jint JNICALL count(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info UNUSED,
			  jlong class_tag UNUSED, jlong referrer_class_tag UNUSED,
			  jlong size UNUSED, jlong *tag UNUSED, jlong *referrer_tag UNUSED,
			  jint length UNUSED, void *context)
{
	struct walk *walk = context;
	unsigned int index = (unsigned int)kind < ROOTS_KINDS ? (unsigned int)kind : 0;

	if (index > ROOT_KIND_LEAD && !walk->references) {
		walk->counts->roots[index - ROOT_KIND_LEAD]++;
		return JVMTI_VISIT_OBJECTS;
	}
	if (walk->references == ROOTS_MAX_REFERENCES) {
		walk->counts->truncated = 1;
		return JVMTI_VISIT_ABORT;
	}
	walk->references++;
	walk->counts->references[index]++;
	return JVMTI_VISIT_OBJECTS;
}

jvmtiError count_roots(jvmtiEnv *jvmti, struct agent_root_counts *counts)
{
	/* FollowReferences asks for this even of a caller that sets no tag. */
	static const jvmtiCapabilities needed = { .can_tag_objects = 1 };
	static const jvmtiHeapCallbacks callbacks = { .heap_reference_callback = count };
	struct walk walk = { counts, 0 };
	jlong begin_ns = 0, end_ns = 0;
	jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &needed);

	if (error)
		return error;
	(*jvmti)->GetTime(jvmti, &begin_ns);
	error = (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, &walk);
	(*jvmti)->GetTime(jvmti, &end_ns);
	counts->duration_ns = (uint64_t)(end_ns - begin_ns);
	return error;
}
