#include "runtime/hotspot/current_pause.h"

#include "model/unseen.h"
#include "process/threads.h"
#include "runtime/hotspot/safepoint.h"

#define MAX_THREADS 65536

/* SafepointSynchronize::SynchronizeState and JavaThreadState, which no JDK has renumbered. */
enum {
	NOT_SYNCHRONIZED = 0,
	SYNCHRONIZED = 2,
	THREAD_IN_VM = 6,
	THREAD_IN_JAVA = 8,
};

struct reader {
	const struct jvm *jvm;
	struct process *memory;
	bool failed;
};

static uint64_t read_value(struct reader *reader, uint64_t address, size_t size)
{
	uint64_t value = 0;

	reader->failed |= !process_read(reader->memory, address, &value, size);
	return value;
}

#define READ_64(reader, address) read_value(reader, address, sizeof(uint64_t))
#define READ_32(reader, address) read_value(reader, address, sizeof(uint32_t))

static uint64_t read_field(struct reader *reader, uint64_t object, const char *key, size_t size)
{
	uint64_t offset = 0;

	reader->failed |= !vmstructs_field(reader->jvm->structs, key, &offset);
	return reader->failed ? 0 : read_value(reader, object + offset, size);
}

#define POINTER(reader, object, key) read_field(reader, object, key, sizeof(uint64_t))
#define INTEGER(reader, object, key) read_field(reader, object, key, sizeof(uint32_t))

static bool has_field(const struct jvm *jvm, const char *key)
{
	uint64_t offset;

	return vmstructs_field(jvm->structs, key, &offset);
}

/* They are in an array from JDK 10 on, and in a linked list before. */
static GArray *java_threads(struct reader *reader)
{
	GArray *threads = g_array_new(FALSE, TRUE, sizeof(uint64_t));

	if (has_field(reader->jvm, "ThreadsSMRSupport::_java_thread_list")) {
		uint64_t list = POINTER(reader, 0, "ThreadsSMRSupport::_java_thread_list");
		uint64_t length = INTEGER(reader, list, "ThreadsList::_length");

		g_array_set_size(threads, (guint)MIN(length, MAX_THREADS));
		reader->failed |= !process_read(reader->memory,
						POINTER(reader, list, "ThreadsList::_threads"),
						threads->data, threads->len * sizeof(uint64_t));
		return threads;
	}
	for (uint64_t thread = POINTER(reader, 0, "Threads::_thread_list");
	     thread && threads->len < MAX_THREADS;
	     thread = POINTER(reader, thread, "JavaThread::_next"))
		g_array_append_val(threads, thread);
	return threads;
}

/* A thread that is blocked or in native code counts as stopped. One in the VM soon will be. */
static void name_last_thread(struct reader *reader, struct current_pause *out)
{
	g_autoptr(GArray) threads = java_threads(reader);
	uint64_t last = 0, state = 0;

	for (guint i = 0; i < threads->len && !reader->failed && state != THREAD_IN_JAVA; i++) {
		uint64_t thread = g_array_index(threads, uint64_t, i);

		state = INTEGER(reader, thread, "JavaThread::_thread_state");
		if (state == THREAD_IN_JAVA || state == THREAD_IN_VM)
			last = thread;
	}
	if (!last)
		return;

	bool in_thread = has_field(reader->jvm, "Thread::_osthread");
	uint64_t os_thread =
		POINTER(reader, last, in_thread ? "Thread::_osthread" : "JavaThread::_osthread");
	pid_t tid = (pid_t)INTEGER(reader, os_thread, "OSThread::_thread_id");

	if (!reader->failed)
		thread_name(reader->jvm->process, tid, out->last_thread, sizeof(out->last_thread));
}

static void read_account(struct reader *reader, const struct hotspot_safepoints *at,
			 struct current_pause *out)
{
	uint64_t begin_ns = READ_64(reader, at->begin_ns_at);

	if (begin_ns <= READ_64(reader, at->end_ns_at))
		return;

	uint64_t reached_ns = READ_64(reader, at->reached_ns_at);

	out->operation = HOTSPOT_NAME(HOTSPOT_NAME_OPERATION_TYPE, READ_32(reader, at->type_at));
	out->reached_ns = reached_ns >= begin_ns ? reached_ns - at->clock_offset_ns : 0;
	/* Else the values are of two pauses. */
	if (begin_ns == READ_64(reader, at->begin_ns_at))
		out->begin_ns = begin_ns - at->clock_offset_ns;
}

/* These JVMs keep the time to safepoint only if they log it, so the begin stands in for it. */
static void read_state(struct reader *reader, const struct hotspot_safepoints *at,
		       struct current_pause *out)
{
	uint64_t ticks = READ_64(reader, at->timer_at);
	uint64_t state = READ_32(reader, reader->jvm->safepoint_state_at);

	if (state == NOT_SYNCHRONIZED)
		return;

	uint64_t operation = READ_64(reader, at->operation_at);

	out->operation = HOTSPOT_NAME(HOTSPOT_NAME_NO_OPERATION, 0);
	if (operation)
		out->operation = HOTSPOT_NAME(
			HOTSPOT_NAME_OPERATION_CODE,
			READ_64(reader, READ_64(reader, operation) + at->type_method_offset));
	if (ticks == READ_64(reader, at->timer_at))
		out->begin_ns = at->timer_start_ns + ticks;
	out->reached_ns = state == SYNCHRONIZED ? out->begin_ns : 0;
}

bool current_pause_read(const struct jvm *jvm, bool is_open, struct current_pause *out)
{
	const struct hotspot_safepoints *at = &jvm->safepoints;
	bool says_when = at->begin_ns_at || at->timer_at;

	*out = (struct current_pause){ .coordinator = VM_THREAD_NAME };
	if (!says_when && !is_open)
		return true;

	g_autoptr(process_t) memory = process_for_many_reads(jvm->process);
	struct reader reader = { jvm, memory, false };

	if (at->begin_ns_at)
		read_account(&reader, at, out);
	else if (at->timer_at)
		read_state(&reader, at, out);
	if (reader.failed)
		return false;
	if (!says_when || (out->begin_ns && !out->reached_ns))
		name_last_thread(&reader, out);
	return true;
}

static void find_timer(const struct planning *planning)
{
	struct hotspot_safepoints *found = &planning->state->safepoints;
	struct jvm *jvm = planning->jvm;
	uint64_t start_at = symbols_address(planning->symbols, FIRST_TICK), start_ns;

	jvm->safepoint_state_at =
		symbols_address(planning->symbols, "_ZN20SafepointSynchronize6_stateE");
	if (!jvm->safepoint_state_at || !start_at ||
	    !process_read(jvm->process, start_at, &start_ns, sizeof(start_ns)))
		return;
	found->timer_at =
		symbols_address(planning->symbols, "_ZN14RuntimeService16_safepoint_timerE");
	found->timer_start_ns = start_ns - found->clock_offset_ns;
}

void current_pause_plan(const struct planning *planning)
{
	const struct hotspot_safepoints *found = &planning->state->safepoints;
	bool has_account = safepoint_clocks(planning).begin_ns_at != 0;

	if (!has_account && found->operation_at)
		find_timer(planning);
	planning->jvm->safepoints = *found;
	if (!has_account)
		planning->jvm->safepoints.begin_ns_at = 0;
	if (!has_account && !found->timer_at)
		plan_unavailable(planning->plan, PAUSE_AT_ATTACH_FEATURE, NEEDS_SYMBOLS,
				 image_name(planning->jvm->image));
}
