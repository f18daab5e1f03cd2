/*
 * The entry points of libgctrace-jvmti.so. Loading the same file again calls them again, with the
 * statics intact, and a JVM serves one such request at a time.
 *
 * The agent calls nothing but JVMTI, so that one file serves JVMs on glibc and on musl.
 */
#include "root_counts.h"
#include "events.h"

static struct agent_state state
	__attribute__((used, section(AGENT_SECTION))) = { .layout = AGENT_LAYOUT };

static jvmtiError new_environment(JavaVM *vm, jvmtiEnv **jvmti)
{
	jint result = (*vm)->GetEnv(vm, (void **)jvmti, JVMTI_VERSION_1_2);

	if (result == JNI_OK)
		return JVMTI_ERROR_NONE;
	return result == JNI_EDETACHED ? JVMTI_ERROR_WRONG_PHASE : JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError start(JavaVM *vm)
{
	jvmtiEnv *jvmti;

	if (state.started)
		return JVMTI_ERROR_NONE;

	jvmtiError error = new_environment(vm, &jvmti);

	if (!error) {
		error = events_start(jvmti);
		if (error)
			(*jvmti)->DisposeEnvironment(jvmti);
	}
	state.error = error;
	state.started = !error;
	return error;
}

/* In an environment of its own, so that the JVM frees all that the walk needed. */
static void answer_request(JavaVM *vm, uint64_t ticket)
{
	static unsigned int taken;
	struct agent_root_counts *counts = &state.answers[taken++ % ROOTS_SLOTS];
	jvmtiEnv *jvmti;

	/* Volatile, so that it never becomes memset(). The ticket goes first. */
	for (unsigned int i = 0; i < sizeof(*counts); i++)
		((volatile char *)counts)[i] = 0;
	counts->error = new_environment(vm, &jvmti);
	if (!counts->error) {
		counts->error = count_roots(jvmti, counts);
		(*jvmti)->DisposeEnvironment(jvmti);
	}
	__atomic_store_n(&counts->ticket, ticket, __ATOMIC_RELEASE);
}

/* 0 unless the options ask to count roots. */
static uint64_t ticket_in(const char *options)
{
	uint64_t ticket = 0;

	for (const char *name = AGENT_ROOTS_OPTION; *name; name++)
		if (!options || *options++ != *name)
			return 0;
	for (; *options >= '0' && *options <= '9'; options++)
		ticket = ticket * 10 + (uint64_t)(*options - '0');
	return ticket;
}

/* A failure here would end the JVM, so it is only kept for gctrace to report. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
	(void)options;
	(void)reserved;
	start(vm);
	return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
	uint64_t ticket = ticket_in(options);

	(void)reserved;
	if (!ticket)
		return (jint)start(vm);
	answer_request(vm, ticket);
	return JNI_OK;
}
