/*
 * Fires the probes of probes.h as each line of input says, and answers "done". It is both C and
 * C++, and its pauses end in probe_library.c, which tests link in or build as a shared object.
 */
#include <gctrace/probes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>

void library_end_pause(uint64_t domain);

GCTRACE_DEFINE_RUNTIME("driver", "2.5", "none");

/* Far enough from other data that no fault nearby maps its page. */
static const struct {
	char before[1 << 22], name[16], after[1 << 22];
} remote = { "-", "Untouched", "-" };

static const char *name_of(const char *word)
{
	if (!strcmp(word, "BAD"))
		return (const char *)8;
	return strcmp(word, "REMOTE") ? word : remote.name;
}

static void evacuate(uint64_t gc_id, uint64_t size)
{
	struct gctrace_evacuation figures[2];

	gctrace_evacuation_init(&figures[0], gc_id);
	memset(&figures[1], 1, sizeof(figures[1]));
	figures->cset_regions = 3;
	figures->failed_bytes = 17;
	figures->size = size;
	GCTRACE_EVACUATION(0, size ? figures : (struct gctrace_evacuation *)8);
}

static void obey(const char *verb, const uint64_t *n, const char *name)
{
	if (!strcmp(verb, "pause"))
		GCTRACE_PAUSE_BEGIN(n[0], name, GCTRACE_NOT_GC);
	else if (!strcmp(verb, "resume"))
		library_end_pause(n[0]);
	else if (!strcmp(verb, "begin"))
		GCTRACE_COLLECTION_BEGIN(0, n[0], GCTRACE_KIND_FULL, name, GCTRACE_UNKNOWN, 0);
	else if (!strcmp(verb, "end"))
		GCTRACE_COLLECTION_END(0, n[0], 100);
	else if (!strcmp(verb, "enter"))
		GCTRACE_PHASE_BEGIN(0, n[0], name, 0);
	else if (!strcmp(verb, "leave"))
		GCTRACE_PHASE_END(0, n[0]);
	else if (!strcmp(verb, "evacuate"))
		evacuate(n[0], n[1]);
	else if (!strcmp(verb, "stall"))
		GCTRACE_STALL(name, n[0], n[1]);
	else if (!strcmp(verb, "compile"))
		GCTRACE_COMPILE(name, n[0], n[1], n[2], n[3]);
	else if (!strcmp(verb, "jvmti"))
		GCTRACE_JVMTI_EVENT(n[0], n[1], n[2], n[3]);
	else if (!strcmp(verb, "guard"))
		GCTRACE_STALL("Guarded", puts("evaluated"), 0);
}

/* A line is VERB NAME NUMBER... */
int main(void)
{
	char line[1024];

	STAP_PROBE(driver, own); /* a program's own probes need no semaphore */
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (puts("done"); fgets(line, sizeof(line), stdin); puts("done")) {
		const char *verb = strtok(line, " \n"), *name = strtok(NULL, " \n"), *word;
		uint64_t numbers[4] = { 0 };

		for (int i = 0; i < 4 && (word = strtok(NULL, " \n")); i++)
			numbers[i] = strtoull(word, NULL, 0);
		obey(verb, numbers, name_of(name));
	}
	return 0;
}
