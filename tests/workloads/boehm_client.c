/*
 * A program that uses Boehm GC, for the hook's tests and benchmark. It takes one command a line,
 * and answers each with libgc's count of collections and what its own callback has seen.
 */
#define GC_THREADS
#include <dlfcn.h>
#include <gc/gc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define LIVE_CELLS 20000
#define BATCH 50

static void **volatile live;
static uint64_t marks, pauses, stopped_ns, stop_began_ns;
static int marking;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void on_event(GC_EventType event)
{
	marking = event == GC_EVENT_MARK_START;
	marks += event == GC_EVENT_MARK_END;
	if (event == GC_EVENT_PRE_STOP_WORLD)
		stop_began_ns = now_ns();
	if (event == GC_EVENT_POST_START_WORLD) {
		stopped_ns += now_ns() - stop_began_ns;
		pauses++;
	}
}

static int is_marking(void)
{
	return marking;
}

static void collect_in_steps(void)
{
	GC_word wanted = GC_get_gc_no() + 3;

	GC_enable_incremental();
	while (GC_get_gc_no() < wanted)
		GC_malloc(64);
}

static void obey(const char *command, const char *argument)
{
	if (!strcmp(command, "listen"))
		GC_set_on_collection_event(on_event);
	else if (!strcmp(command, "unlisten"))
		GC_set_on_collection_event(NULL);
	else if (!strcmp(command, "load"))
		dlopen(argument, RTLD_NOW);
	else if (!strcmp(command, "collect"))
		GC_gcollect();
	else if (!strcmp(command, "abandon"))
		GC_try_to_collect(is_marking);
	else if (!strcmp(command, "steps"))
		collect_in_steps();
	else if (!strcmp(command, "batch"))
		for (int i = 0; i < BATCH; i++)
			GC_gcollect();
}

int main(void)
{
	char line[4096];

	GC_INIT();
	for (int i = 0; i < LIVE_CELLS; i++) {
		void **cell = GC_malloc(2 * sizeof(*cell));

		*cell = live;
		live = cell;
	}
	while (fgets(line, sizeof(line), stdin)) {
		char *argument, *command = strtok_r(line, " \n", &argument);
		GC_on_collection_event_proc callback;

		argument[strcspn(argument, "\n")] = '\0';
		obey(command ? command : "", argument);
		callback = GC_get_on_collection_event();
		printf("{\"gc_no\": %lu, \"marks\": %lu, \"pauses\": %lu, \"stopped_ns\": %lu, "
		       "\"callback\": \"%s\"}\n",
		       GC_get_gc_no(), marks, pauses, stopped_ns,
		       callback == on_event ? "own" : (callback ? "other" : "none"));
		fflush(stdout);
	}
	return 0;
}
