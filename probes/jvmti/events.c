#include "events.h"

#include <gctrace/probes.h>

#define DOMAIN 0
#define UNUSED __attribute__((unused))

GCTRACE_DEFINE_RUNTIME("jvmti", "", "");

/* These two run inside the pause, where JVMTI allows almost no call and gives no id or cause. */
static void JNICALL on_gc_start(jvmtiEnv *jvmti UNUSED)
{
	GCTRACE_PAUSE_BEGIN(DOMAIN, "GC", GCTRACE_UNKNOWN);
}

static void JNICALL on_gc_finish(jvmtiEnv *jvmti UNUSED)
{
	GCTRACE_PAUSE_END(DOMAIN);
}

static uint64_t phase_of(jvmtiEnv *jvmti)
{
	jvmtiPhase phase;

	return (*jvmti)->GetPhase(jvmti, &phase) ? GCTRACE_UNKNOWN : (uint64_t)phase;
}

static void report(jvmtiEnv *jvmti, jvmtiEvent event, uint64_t error)
{
	GCTRACE_JVMTI_EVENT(event, phase_of(jvmti), GCTRACE_UNKNOWN, error);
}

static void report_thread(jvmtiEnv *jvmti, jvmtiEvent event, jthread thread)
{
	jint state;

	if (!GCTRACE_ENABLED(jvmti_event))
		return;

	jvmtiError error = (*jvmti)->GetThreadState(jvmti, thread, &state);

	GCTRACE_JVMTI_EVENT(event, phase_of(jvmti), error ? GCTRACE_UNKNOWN : (uint32_t)state,
			    error ? (uint64_t)error : GCTRACE_UNKNOWN);
}

static void JNICALL on_vm_start(jvmtiEnv *jvmti, JNIEnv *jni UNUSED)
{
	report(jvmti, JVMTI_EVENT_VM_START, GCTRACE_UNKNOWN);
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni UNUSED, jthread thread UNUSED)
{
	report(jvmti, JVMTI_EVENT_VM_INIT, GCTRACE_UNKNOWN);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni UNUSED)
{
	report(jvmti, JVMTI_EVENT_VM_DEATH, GCTRACE_UNKNOWN);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni UNUSED, jthread thread)
{
	report_thread(jvmti, JVMTI_EVENT_THREAD_START, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni UNUSED, jthread thread)
{
	report_thread(jvmti, JVMTI_EVENT_THREAD_END, thread);
}

static void JNICALL on_exhausted(jvmtiEnv *jvmti, JNIEnv *jni UNUSED, jint flags,
				 const void *reserved UNUSED, const char *description UNUSED)
{
	report(jvmti, JVMTI_EVENT_RESOURCE_EXHAUSTED,
	       flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR ? JVMTI_ERROR_OUT_OF_MEMORY
							  : GCTRACE_UNKNOWN);
}

jvmtiError events_start(jvmtiEnv *jvmti)
{
	static const jvmtiCapabilities needed = {
		.can_generate_garbage_collection_events = 1,
		.can_generate_resource_exhaustion_heap_events = 1,
		.can_generate_resource_exhaustion_threads_events = 1,
	};
	static const jvmtiEventCallbacks callbacks = {
		.GarbageCollectionStart = on_gc_start,
		.GarbageCollectionFinish = on_gc_finish,
		.VMStart = on_vm_start,
		.VMInit = on_vm_init,
		.VMDeath = on_vm_death,
		.ThreadStart = on_thread_start,
		.ThreadEnd = on_thread_end,
		.ResourceExhausted = on_exhausted,
	};
	/* An end is enabled before its begin, so that no pause is left open. */
	static const jvmtiEvent events[] = {
		JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
		JVMTI_EVENT_GARBAGE_COLLECTION_START,
		JVMTI_EVENT_VM_START,
		JVMTI_EVENT_VM_INIT,
		JVMTI_EVENT_VM_DEATH,
		JVMTI_EVENT_THREAD_END,
		JVMTI_EVENT_THREAD_START,
		JVMTI_EVENT_RESOURCE_EXHAUSTED,
	};
	jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &needed);

	if (!error)
		error = (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof(callbacks));
	for (unsigned int i = 0; !error && i < sizeof(events) / sizeof(*events); i++)
		error = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
	return error;
}
