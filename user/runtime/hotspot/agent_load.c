#include "runtime/hotspot/agent_load.h"

#include "base/clock.h"
#include "inject/jvm_attach.h"
#include "inject/placed_file.h"
#include "runtime/hotspot/agent.h"
#include "runtime/hotspot/agent_file.h"
#include "runtime/hotspot/recognise.h"
#include "runtime/hotspot/startup.h"

#include <gctrace/translate.h>
#include <inttypes.h>
#include <signal.h>

#define STARTING_FOR_AT_MOST_NS (5 * NS_PER_S)
#define LOOK_EVERY_US 20000
#define OPTIONS_VARIABLE "JAVA_TOOL_OPTIONS"

/* One thing to ask of the agent, and its answer. */
struct request {
	uint64_t ticket; /* of a request to count roots; 0 starts the events */
	uint64_t error;	 /* a jvmtiError */
	struct agent_root_counts counts;
	bool abandoned; /* the JVM may yet act on it, so it is not made again */
};

struct instance *agent_host(const GPtrArray *instances, struct error *err)
{
	struct instance *jvm = jvm_among(instances);

	if (!jvm)
		fail(err, "the agent can be loaded only into a HotSpot JVM, and this is none");
	return jvm;
}

static bool takes_sigquit(const struct jvm *jvm)
{
	return vmstructs_flag_is(jvm->structs, "ReduceSignalUsage", false);
}

bool agent_can_load(const struct instance *host, struct error *err)
{
	const struct jvm *jvm = host->state;
	uint64_t deadline_ns = monotonic_ns() + STARTING_FOR_AT_MOST_NS;
	g_autofree char *advice = agent_file_advice(err);

	if (!advice)
		return false;
	if (vmstructs_flag_is(jvm->structs, "DisableAttachMechanism", true))
		return fail(err, "it runs with -XX:+DisableAttachMechanism; restart it %s", advice);
	if (vmstructs_flag_is(jvm->structs, "EnableDynamicAgentLoading", false))
		return fail(err,
			    "it refuses agents; restart it with -XX:+EnableDynamicAgentLoading");
	if (!vmstructs_flag_is(jvm->structs, "DisableAttachMechanism", false))
		return fail(err, "cannot read its flags, to see whether it allows attaching");
	for (; !startup_is_over(jvm); g_usleep(LOOK_EVERY_US)) {
		if (process_exited(jvm->process))
			return fail(err, "the process has exited");
		if (monotonic_ns() > deadline_ns)
			return fail(err,
				    "the JVM has not finished starting; try again when it has");
	}
	return jvm_attach_check(jvm->process, takes_sigquit(jvm), err);
}

static bool take_answer(const struct agent_state *state, struct request *request)
{
	if (!request->ticket) {
		request->error = state->error;
		return state->started || state->error;
	}
	for (size_t i = 0; i < ROOTS_SLOTS; i++) {
		if (state->answers[i].ticket != request->ticket)
			continue;
		request->counts = state->answers[i];
		request->error = request->counts.error;
		return true;
	}
	return false;
}

/* False if no agent has answered. */
static bool ask_at(const struct instance *host, const char *path, struct request *request,
		   struct error *err)
{
	struct process *process = host->process;
	g_autofree char *options =
		request->ticket ? g_strdup_printf(AGENT_ROOTS_OPTION "%" PRIu64, request->ticket)
				: g_strdup("");
	g_autofree char *reply =
		jvm_attach_load(process, takes_sigquit(host->state), path, options, err);
	g_autoptr(GArray) agents = agents_read(process);
	bool answered = false;

	request->abandoned = !reply;
	if (!reply)
		return false;
	for (guint i = 0; i < agents->len && (!answered || request->error); i++)
		answered |= take_answer(&g_array_index(agents, struct agent, i).state, request);
	if (!answered && process_exited(process))
		return fail(err, "the process has exited");
	return answered || fail(err, "the JVM did not load the agent: %s", reply);
}

static bool ask_new_copy(const struct instance *host, struct request *request, struct error *err)
{
	g_autoptr(GBytes) agent = agent_file_bytes(err);
	g_autoptr(placed_file_t) copy =
		agent ? placed_file_new(host->process, AGENT_FILE, g_bytes_get_data(agent, NULL),
					g_bytes_get_size(agent), err)
		      : NULL;

	return copy && ask_at(host, placed_file_path(copy), request, err);
}

/* glibc knows a library by its path even once the file is gone. musl needs a new copy then. */
static bool ask_any_copy(const struct instance *host, struct request *request, struct error *err)
{
	g_autoptr(GArray) agents = agents_read(host->process);

	if (agents->len) {
		const char *path = image_path(g_array_index(agents, struct agent, 0).image);

		if (ask_at(host, path, request, err))
			return true;
		if (request->abandoned)
			return false;
	}
	return ask_new_copy(host, request, err);
}

static bool ask(const struct instance *host, struct request *request, struct error *err)
{
	char name[GCTRANSLATE_MAX];
	sigset_t before;

	if (!agent_can_load(host, err))
		return false;
	say("pid %d: loading the JVMTI agent, which never unloads%s", process_pid(host->process),
	    request->ticket ? "; the JVM stops while it counts" : "");
	jvm_attach_defer_signals(&before);

	bool answered = ask_any_copy(host, request, err);

	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!answered || !request->error)
		return answered;
	gctranslate_jvmti_error(name, sizeof(name), request->error);
	return fail(err, "the JVM refused the agent's request with %s", name);
}

bool agent_start(const struct instance *host, struct error *err)
{
	g_autoptr(GArray) agents = agents_read(host->process);

	return agents_started(agents) || ask(host, &(struct request){ 0 }, err);
}

static int largest_first(const void *a, const void *b)
{
	const struct kind_count *left = a, *right = b;

	if (left->count.value != right->count.value)
		return left->count.value < right->count.value ? 1 : -1;
	return strcmp(left->kind, right->kind);
}

static void list_kinds(struct record *record, struct kind_counts *list, translate_fn name_of,
		       const uint64_t *counts)
{
	list->total = known(0);
	for (unsigned int kind = 0; kind < ROOTS_KINDS; kind++) {
		if (!counts[kind])
			continue;
		*RECORD_APPEND(record, list->kinds) = (struct kind_count){
			record_translate(record, name_of, kind),
			known(counts[kind]),
		};
		list->total.value += counts[kind];
	}
	if (list->kinds.count)
		qsort(list->kinds.items, list->kinds.count, sizeof(struct kind_count),
		      largest_first);
}

struct record *agent_count_roots(const struct instance *host, struct error *err)
{
	struct request request = { .ticket = (uint64_t)g_random_int() << 32 | g_random_int() | 1 };
	g_autoptr(record_t) record = record_new(RECORD_ROOTS);
	struct root_counts *counts = &record->root_counts;

	if (!ask(host, &request, err))
		return NULL;
	record->pid = known((uint64_t)process_pid(host->process));
	counts->duration_ns = known(request.counts.duration_ns);
	counts->truncated = request.counts.truncated;
	list_kinds(record, &counts->roots, gctranslate_jvmti_root_kind, request.counts.roots);
	list_kinds(record, &counts->references, gctranslate_jvmti_heap_ref_kind,
		   request.counts.references);
	return g_steal_pointer(&record);
}

bool agent_pass_to_children(struct error *err)
{
	g_autofree char *agent = agent_file_path(err);
	const char *others = g_getenv(OPTIONS_VARIABLE);

	if (!agent)
		return false;
	/* The JVM ends the path at the first =, and has no escape for a quote. */
	if (strpbrk(agent, "=\""))
		return fail(err, "a JVM cannot load %s; move it to a path without = or \"", agent);

	g_autofree char *options = g_strdup_printf("%s%s\"-agentpath:%s\"", others ? others : "",
						   others ? " " : "", agent);

	say("the command's JVMs will load the JVMTI agent, through " OPTIONS_VARIABLE ", from %s",
	    agent);
	return g_setenv(OPTIONS_VARIABLE, options, TRUE);
}
