/* `gctrace heap -p PID`: the classes in a JVM's heap and, with -i, their growth. */
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/values.h"
#include "model/heap_growth.h"
#include "runtime/hotspot/heap/find.h"
#include "runtime/hotspot/heap/walk.h"
#include "runtime/hotspot/recognise.h"
#include "session/find.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* Longer than nearly every young pause. A JVM whose pauses last longer gets an estimate. */
#define PATIENCE_NS (2 * NS_PER_S)
#define LOOK_EVERY_NS (50 * NS_PER_MS)

struct request {
	GArray *pids;
	uint64_t interval_ns; /* 0 for one walk */
	uint64_t duration_ns; /* 0 for no limit */
	guint64 top;
};

/* One JVM whose heap is walked. */
struct walked {
	struct instance *instance;
	struct heap_layout *layout;
	struct heap_growth *growth;
	bool was_printed;
};

static const struct options *given;
static volatile sig_atomic_t interrupted;

static const struct usage usage = {
	.command = ON_HEAP,
	.arguments = "-p PID",
	.summary = "Counts the objects in a JVM's heap by class while it runs, garbage included.\n"
		   "It only reads the JVM's memory: there is no safepoint and no agent.",
	.examples = "Examples:\n"
		    "  sudo gctrace heap -p 4242                 what fills the heap\n"
		    "  sudo gctrace heap -p 4242 -i 30s          what grows, until Ctrl-C\n"
		    "  sudo gctrace heap -p 4242 -d 5m --json    now, and in five minutes\n",
};

static bool parse(int argc, char **argv, struct request *request)
{
	given = parse_options(&usage, argc, argv);
	if (!given)
		return false;
	request->top = given->output_format == format_default() ? DEFAULT_TOP : MAX_TOP;
	if (!parse_pids(given->pid, request->pids) ||
	    !parse_period("--duration", given->duration, &request->duration_ns) ||
	    !parse_period("--interval", given->interval, &request->interval_ns) ||
	    !parse_number("--top", given->top, 1, MAX_TOP, &request->top))
		return false;
	request->interval_ns = request->interval_ns ?: request->duration_ns;
	return request->pids->len || usage_error("say which JVM: -p PID");
}

static void walked_free(gpointer data)
{
	struct walked *heap = data;

	heap_growth_free(heap->growth);
	heap_layout_free(heap->layout);
	instance_unref(heap->instance);
	g_free(heap);
}

static struct walked *walked_open(pid_t pid, struct error *err)
{
	g_autoptr(GPtrArray) found = find_ready(pid, err);
	struct instance *instance = found ? jvm_among(found) : NULL;

	if (!instance) {
		if (found)
			fail(err, "only a HotSpot JVM's heap can be read, and this is %s",
			     ((struct instance *)found->pdata[0])->runtime->name);
		return NULL;
	}

	const struct jvm *jvm = instance->state;
	g_autoptr(symbols_t) symbols = symbols_load_mapped(jvm->image, jvm->process, err);
	struct heap_layout *layout = symbols ? heap_layout_find(jvm, symbols, err) : NULL;

	if (!layout)
		return NULL;
	return g_memdup2(
		&(struct walked){ instance_ref(instance), layout, heap_growth_new(), false },
		sizeof(struct walked));
}

static void on_signal(int signal_number G_GNUC_UNUSED)
{
	interrupted = true;
}

/* A second one ends gctrace at once. */
static void catch_signals(void)
{
	const struct sigaction action = { .sa_handler = on_signal,
					  .sa_flags = SA_RESTART | SA_RESETHAND };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

static bool show_progress(uint64_t done_bytes, uint64_t total_bytes, void *progress)
{
	progress_show(progress, "reading the heap", done_bytes, total_bytes);
	return !interrupted;
}

static struct record *walk(struct walked *heap, const struct request *request, struct error *err)
{
	struct progress progress = progress_begin();
	struct record *record = heap_walk(
		heap->layout, &(struct walk_options){ PATIENCE_NS, show_progress, &progress }, err);

	progress_end(&progress);
	if (record && request->interval_ns)
		heap_growth_measure(heap->growth, record);
	if (record)
		heap_keep_top(record, request->top);
	return record;
}

/* Drops the heaps that cannot be walked, and raises `status` for those that never were. */
static bool walk_each(GPtrArray *heaps, const struct request *request, int *status)
{
	for (guint i = 0; i < heaps->len;) {
		struct walked *heap = heaps->pdata[i];
		g_autoptr(GPtrArray) records = records_new();
		struct error err;
		struct record *record = walk(heap, request, &err);

		if (!record) {
			if (!interrupted || !heap->was_printed)
				say("pid %d: %s", process_pid(heap->instance->process), err.text);
			*status = heap->was_printed ? *status : EXIT_FAILURE;
			g_ptr_array_remove_index(heaps, i);
			continue;
		}
		g_ptr_array_add(records, record);
		if (print_records(given->output_format, NULL, records) != EXIT_SUCCESS)
			*status = EXIT_FAILURE;
		if (ferror(stdout))
			return false;
		heap->was_printed = true;
		i++;
	}
	malloc_trim(0);
	return heaps->len > 0;
}

static bool all_have_exited(const GPtrArray *heaps)
{
	for (guint i = 0; i < heaps->len; i++)
		if (!process_exited(((struct walked *)heaps->pdata[i])->instance->process))
			return false;
	return true;
}

static void sleep_until(uint64_t ns, const GPtrArray *heaps)
{
	for (uint64_t now_ns;
	     !interrupted && !all_have_exited(heaps) && (now_ns = monotonic_ns()) < ns;)
		g_usleep(MIN(ns - now_ns, LOOK_EVERY_NS) / NS_PER_US);
}

static int walk_all(GPtrArray *heaps, const struct request *request, int status)
{
	uint64_t due_ns = monotonic_ns();
	uint64_t end_ns = request->duration_ns ? due_ns + request->duration_ns : UINT64_MAX;

	catch_signals();
	while (walk_each(heaps, request, &status) && request->interval_ns && due_ns < end_ns) {
		due_ns = MIN(MAX(due_ns + request->interval_ns, monotonic_ns()), end_ns);
		sleep_until(due_ns, heaps);
		if (interrupted)
			break;
	}
	return status;
}

int heap_command(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GPtrArray) heaps = g_ptr_array_new_with_free_func(walked_free);
	struct request request = { .pids = pids };

	if (!parse(argc, argv, &request))
		return EXIT_USAGE;
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct error err;
		struct walked *heap = walked_open(pid, &err);

		if (heap)
			g_ptr_array_add(heaps, heap);
		else
			say("pid %d: %s", pid, err.text);
	}
	return walk_all(heaps, &request, heaps->len < pids->len ? EXIT_FAILURE : EXIT_SUCCESS);
}
