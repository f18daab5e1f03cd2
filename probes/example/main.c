/*
 * An example collector with gctrace's probes. It marks in steps between which the program runs,
 * and evacuates in a pause. It prints its own account as JSON lines, to compare with a trace.
 *
 *   gctrace-example [CYCLES]   that many collections; with no number, one for each line of input
 */
#include "heap.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DOMAIN 0
#define MAX_CHAIN 3

GCTRACE_DEFINE_RUNTIME("example", "1.0", "regions");

static uint64_t gc_id;
static unsigned int status = GCTRACE_STATUS_OFF;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A tracer reads its clock inside the probe, so between these two readings. */
#define LOGGED(event, name, probe)                                                                 \
	do {                                                                                       \
		uint64_t before_ns = now_ns();                                                     \
		probe;                                                                             \
		printf("{\"event\":\"%s\",\"name\":\"%s\",\"status\":%u,\"before_ns\":%" PRIu64    \
		       ",\"after_ns\":%" PRIu64 "}\n",                                             \
		       event, name, status, before_ns, now_ns());                                  \
	} while (0)

static void enter_status(unsigned int next)
{
	LOGGED("status", "", GCTRACE_STATUS_CHANGE(DOMAIN, status, next));
	status = next;
}

static void begin_phase(const char *name, unsigned int flags)
{
	LOGGED("phase_begin", name, GCTRACE_PHASE_BEGIN(DOMAIN, gc_id, name, flags));
}

static void end_phase(void)
{
	LOGGED("phase_end", "", GCTRACE_PHASE_END(DOMAIN, gc_id));
}

/* The program's turn: it swaps two roots, and its write barrier keeps the marking right. */
static void run_program(void)
{
	size_t first = random() % ROOTS, second = random() % ROOTS;
	struct object *held = roots[first];

	heap_mark(roots[first] = roots[second], gc_id);
	heap_mark(roots[second] = held, gc_id);
}

/* Bursts of garbage, of small objects that are kept, and now and then a humongous one. */
static void fill_heap(void)
{
	for (unsigned int i = 0;; i++) {
		bool kept = i % 8192 < 400 || (i % 8192 < 4096 && random() % 64 == 0);
		size_t bytes = i % 8192 == 0 ? REGION_BYTES / 4 * 3 : 64 + 8 * (random() % 128);
		struct object *object = heap_allocate(bytes);
		struct object **root = &roots[random() % ROOTS];

		if (!object)
			return;
		if (!kept)
			continue;
		object->next = *root && (*root)->payload < MAX_CHAIN - 1 ? *root : NULL;
		object->payload = object->next ? object->next->payload + 1 : 0;
		*root = object;
	}
}

static void mark(void)
{
	begin_phase("Mark", GCTRACE_CONCURRENT);
	enter_status(GCTRACE_STATUS_INIT_RUNNING);
	heap_clear_marks();
	enter_status(GCTRACE_STATUS_INIT_COMPLETE);
	begin_phase("Trace Roots", GCTRACE_CONCURRENT);
	for (unsigned int set = 0; set < ROOT_SETS; set++) {
		enter_status(GCTRACE_STATUS_ROOT_TRACING + set);
		for (unsigned int i = 0; i < ROOTS_IN_A_SET; i++)
			heap_mark(roots[set * ROOTS_IN_A_SET + i], gc_id);
		run_program();
	}
	end_phase();
	for (unsigned int next = GCTRACE_STATUS_TRACE_ONLY; next <= GCTRACE_STATUS_EXHAUSTED;
	     next++) {
		enter_status(next);
		run_program();
	}
	end_phase();
}

static void evacuate(struct gctrace_evacuation *figures)
{
	LOGGED("pause_begin", "", GCTRACE_PAUSE_BEGIN(DOMAIN, "Final Collection", gc_id));
	GCTRACE_PAUSE_REACHED(DOMAIN);
	enter_status(GCTRACE_STATUS_FINAL_COLLECTION);
	begin_phase("Evacuate", 0);
	begin_phase("Choose Collection Set", 0);
	heap_choose(figures);
	end_phase();
	begin_phase("Copy", 0);
	heap_evacuate(figures);
	end_phase();
	heap_release(figures);
	end_phase();
	GCTRACE_EVACUATION(DOMAIN, figures);
	LOGGED("pause_end", "", GCTRACE_PAUSE_END(DOMAIN));
	enter_status(GCTRACE_STATUS_OFF);
}

/* clang-format off */
#define EACH_FIELD(X) \
	X(cset_regions) X(cset_used_before) X(cset_used_after) X(collected_old) \
	X(collected_promoted) X(collected_young) X(regions_promoted_humongous) \
	X(regions_promoted_regular) X(regular_promoted_garbage) X(regular_promoted_free) \
	X(free_regions) X(regions_immediate) X(immediate_bytes)
/* clang-format on */
#define START_AT_ZERO(field) figures.field = 0;
#define PRINT(field) printf(",\"" #field "\":%llu", figures.field);

static void collect(void)
{
	uint64_t start_ns = now_ns(), before_bytes = heap_used_bytes();
	struct gctrace_evacuation figures;

	gctrace_evacuation_init(&figures, ++gc_id);
	EACH_FIELD(START_AT_ZERO)
	GCTRACE_COLLECTION_BEGIN(DOMAIN, gc_id, GCTRACE_KIND_CONCURRENT, "Heap Half Full",
				 before_bytes, GCTRACE_CONCURRENT);
	mark();
	evacuate(&figures);
	GCTRACE_COLLECTION_END(DOMAIN, gc_id, heap_used_bytes());
	GCTRACE_STALL("Allocation Stall", now_ns() - start_ns, 0);

	printf("{\"event\":\"collection\",\"gc_id\":%" PRIu64 ",\"heap_before\":%" PRIu64
	       ",\"heap_after\":%" PRIu64,
	       gc_id, before_bytes, heap_used_bytes());
	EACH_FIELD(PRINT)
	puts("}");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char line[64], *rest = "";
	long cycles = argc > 1 ? strtol(argv[1], &rest, 10) : 0;

	if (argc > 2 || *rest || (argc > 1 && cycles < 1)) {
		fputs("usage: gctrace-example [CYCLES]\n", stderr);
		return 2;
	}
	GCTRACE_RUNTIME(NULL, NULL, "regions-64K");
	puts("{\"event\":\"ready\"}");
	fflush(stdout);
	while (argc > 1 ? cycles-- > 0 : fgets(line, sizeof(line), stdin) != NULL) {
		fill_heap();
		collect();
	}
	return 0;
}
