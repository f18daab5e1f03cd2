/* The module for Go, in an executable or a shared library. It needs no symbols. */
#include "abi/go.h"
#include "base/printable.h"
#include "runtime/go/heap.h"
#include "runtime/go/module.h"
#include "runtime/go/pclntab.h"
#include "runtime/hosted.h"

#include <stdio.h>

#define BUILD_INFO_SECTION ".go.buildinfo"
#define BUILD_INFO_IS_INLINE 2
#define OLDEST_MINOR 18
/* What the runtime passes to its own functions, by Go's minor version. */
#define REASON_SINCE_MINOR 21
#define TIMES_SINCE_MINOR 23
#define NEWEST_KNOWN_MINOR 27
#define MAX_CLOSURES 9

static const struct image_search search = { "*", image_has_section, BUILD_INFO_SECTION };

/* As the runtime's execution trace spells them. */
static const char *const names[] = {
	[GO_MARK_TERMINATION] = "GC mark termination",
	[GO_SWEEP_TERMINATION] = "GC sweep termination",
	[3] = "write heap dump",
	[4] = "goroutine profile",
	[5] = "goroutine profile cleanup",
	[6] = "all goroutines stack trace",
	[GO_READ_MEM_STATS] = "read mem stats",
	[8] = "AllThreadsSyscall",
	[9] = "GOMAXPROCS",
	[10] = "start trace",
	[GO_LAST_REASON] = "stop trace",
	[GO_OTHER_REASON] = "stop the world",
	[GO_CONCURRENT_MARK] = "GC concurrent mark",
	[GO_MARK_ASSIST] = "Mark Assist",
};

/* From each minor version on. Newest first. */
static const struct {
	unsigned int since_minor;
	struct pacer_layout layout;
} pacer_layouts[] = {
	{ 21, { .live_offset = 104, .marked_offset = 152, .limit_offset = 8 } },
	{ 20, { .live_offset = 80, .marked_offset = 128, .limit_offset = 8 } },
	{ 19, { .live_offset = 136, .marked_offset = 184, .limit_offset = 8 } },
	{ 18, { .live_offset = 120, .marked_offset = 168 } },
};

struct build_info {
	char magic[14];
	uint8_t pointer_size;
	uint8_t flags;
	uint8_t unused[16];
	uint8_t version_size; /* a varint, but no version needs a second byte */
	char version[INT8_MAX];
};

/* "1.19.8", or NULL for a program from before Go 1.18. */
static char *version_of(const struct image *image)
{
	struct build_info info = { 0 };
	uint64_t address, size;

	if (!image_section(image, BUILD_INFO_SECTION, &address, &size) ||
	    !image_read(image, address, &info, MIN(size, sizeof(info))) ||
	    !(info.flags & BUILD_INFO_IS_INLINE))
		return NULL;

	g_autofree char *text = valid_text(info.version, MIN(info.version_size, INT8_MAX));

	return g_strdup(g_str_has_prefix(text, "go") ? text + 2 : text);
}

static enum presence go_recognise(struct instance *instance, const GPtrArray *mappings,
				  struct error *err)
{
	enum presence presence = hosted_recognise(instance, mappings, &search, err);
	struct go_module module;

	if (presence != RUNTIME_READY)
		return presence;

	const struct image *image = hosted_image(instance);

	instance->version = version_of(image);
	instance->collector = g_strdup("mark-sweep");
	if (!instance->version) {
		fail(err, "%s was built with a Go older than 1.%d; rebuild it with a newer one",
		     image_name(image), OLDEST_MINOR);
		return RUNTIME_UNUSABLE;
	}
	if (go_module_find(instance->process, image, &module))
		return RUNTIME_READY;
	fail(err, "the table of Go functions in %s cannot be found", image_name(image));
	return image_bias(image) ? RUNTIME_STARTING : RUNTIME_UNUSABLE;
}

struct listing {
	struct pclntab table;
	uint64_t text;
	GArray *specs;
};

static bool add_probe(struct listing *listing, const char *function, uint32_t argument)
{
	struct probe_spec spec = { "go_world", .argument = argument };
	uint32_t entry;

	if (!pclntab_find(&listing->table, function, &entry))
		return false;
	spec.address = listing->text + entry;
	g_array_append_val(listing->specs, spec);
	return true;
}

/*
 * Once the world has stopped, gcMarkDone() looks for work that is left, in one closure, and starts
 * the world again if there is any, in its last. How many come before them depends on the version.
 */
static bool add_mark_termination(struct listing *listing)
{
	char name[] = "runtime.gcMarkDone.funcN", *digit = strchr(name, 'N');
	uint32_t entry;

	for (*digit = '0' + MAX_CLOSURES; *digit > '1'; --*digit) {
		if (!pclntab_find(&listing->table, name, &entry))
			continue;
		--*digit;
		return add_probe(listing, name, GO_MARK_TERMINATION);
	}
	return false;
}

static bool list_probes(struct listing *listing, const struct go_state *state, struct plan *plan)
{
	if (!add_probe(listing, "runtime.stopTheWorldWithSema", GO_STOP) ||
	    !add_probe(listing, "runtime.startTheWorldWithSema", GO_START))
		return false;
	/* Those two then tell all that there is to a pause. */
	if (state->passes_times && !state->collections) {
		plan_provides(plan, "ttsp", "symbols");
		return true;
	}
	if (!add_probe(listing, "runtime.finishsweep_m", GO_SWEEP_TERMINATION) ||
	    !add_probe(listing, "runtime.gcMarkTermination", GO_CYCLE_ENDS))
		return false;
	add_probe(listing, "runtime.readmemstats_m", GO_READ_MEM_STATS);
	if (add_mark_termination(listing) || state->passes_times)
		plan_provides(plan, "ttsp", "symbols");
	else
		plan_unavailable(plan, "ttsp", "it is known only for sweep termination in this Go");
	return true;
}

/* 0 for a Go that is newer than any known, of which nothing is assumed. */
static unsigned int known_minor(const char *version)
{
	unsigned int minor;

	return sscanf(version, "1.%3u", &minor) == 1 && minor <= NEWEST_KNOWN_MINOR ? minor : 0;
}

static const struct pacer_layout *pacer_layout_of(unsigned int minor)
{
	for (size_t i = 0; i < G_N_ELEMENTS(pacer_layouts); i++)
		if (minor >= pacer_layouts[i].since_minor)
			return &pacer_layouts[i].layout;
	return NULL;
}

static void set_version(struct go_state *state, unsigned int minor)
{
	const struct pacer_layout *pacer = pacer_layout_of(minor);

	state->passes_reason = minor >= REASON_SINCE_MINOR;
	state->passes_times = minor >= TIMES_SINCE_MINOR;
	state->marked_offset = pacer ? pacer->marked_offset : 0;
}

/* The limit is for the header too, so it is looked for even if collections are not wanted. */
static void plan_heap(const struct listing *listing, const struct instance *instance,
		      struct go_state *state, struct plan *plan)
{
	struct error why;
	bool found =
		go_heap_find(hosted_image(instance), &listing->table, listing->text,
			     pacer_layout_of(known_minor(instance->version)), &state->heap, &why);

	state->first_limit_bytes = go_heap_limit_bytes(instance->process, &state->heap);
	if (!state->collections)
		return;
	if (found)
		plan_provides(plan, "heap", "symbols");
	else
		plan_unavailable(plan, "heap", "%s", why.text);
}

static void plan_assists(const struct listing *listing, const struct go_state *state,
			 struct image *image, struct plan *plan)
{
	uint32_t entry;

	if (state->marked_offset &&
	    pclntab_find(&listing->table, "runtime.(*gcControllerState).resetLive", &entry) &&
	    plan_try(plan, "stalls", PROBES_OPTIONAL, image, NULL,
		     PROBES({ "go_assists", .address = listing->text + entry })))
		return;
	plan_unavailable(plan, "stalls",
			 "where this Go keeps the time of its assists is not known");
}

static bool go_plan(struct instance *instance, const struct trace_options *options,
		    struct plan *plan, struct error *err)
{
	struct go_state *state = PLAN_ADAPTER_STATE(plan, struct go_state);
	struct image *image = hosted_image(instance);
	g_autoptr(GArray) specs = g_array_new(TRUE, FALSE, sizeof(struct probe_spec));
	struct listing listing = { .specs = specs };
	g_autofree void *bytes = NULL;
	struct go_module module;

	if (!go_module_find(instance->process, image, &module) ||
	    module.table_size > PCLNTAB_MAX_BYTES || !(bytes = g_try_malloc(module.table_size)) ||
	    !image_read(image, module.table, bytes, module.table_size))
		return fail(err, "%s: its table of Go functions is unreadable, or over %d MiB",
			    image_name(image), PCLNTAB_MAX_BYTES >> 20);
	if (!pclntab_parse(bytes, module.table_size, &listing.table, err))
		return fail_in(err, "%s", image_name(image));
	listing.text = module.text;
	set_version(state, known_minor(instance->version));
	state->collections = !options->pauses_only;
	if (!list_probes(&listing, state, plan) ||
	    !plan_try(plan, "pauses", PROBES_REQUIRED, image, NULL,
		      &g_array_index(specs, struct probe_spec, 0)))
		return fail(err,
			    "%s lacks the runtime's functions that gctrace knows from Go 1.%d to "
			    "1.%d; it is Go %s, or its names are obfuscated",
			    image_name(image), OLDEST_MINOR, NEWEST_KNOWN_MINOR, instance->version);
	if (state->collections) {
		plan_provides(plan, "collections", "symbols");
		plan_provides(plan, "phases", "symbols");
		plan_assists(&listing, state, image, plan);
	}
	plan_heap(&listing, instance, state, plan);
	hosted_plan_limits(instance, options, plan);
	return true;
}

static char *go_name_of(struct instance *instance G_GNUC_UNUSED, uint64_t name)
{
	return HOSTED_NAME(names, name);
}

/* As the program was started. It may have changed them since, through runtime/debug. */
static void describe_settings(const struct process *process, struct record *record)
{
	static const char *const variables[] = { "GOGC", "GOMAXPROCS" };
	size_t size = 0;
	g_autofree char *all = process_read_file(process, "environ", &size);

	for (const char *entry = all; entry && entry < all + size; entry += strlen(entry) + 1) {
		for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
			size_t length = strlen(variables[i]);
			guint64 value = 0;

			if (strncmp(entry, variables[i], length) != 0 || entry[length] != '=' ||
			    record->description.flags.count == G_N_ELEMENTS(variables))
				continue;

			bool is_number = g_ascii_string_to_unsigned(entry + length + 1, 10, 0,
								    G_MAXINT32, &value, NULL);

			*RECORD_APPEND(record, record->description.flags) =
				(struct flag){ variables[i], { is_number, value }, true };
		}
	}
}

static void go_amend(struct instance *instance, struct record *record)
{
	const struct go_state *state = PLAN_ADAPTER_STATE(instance->plan, struct go_state);

	if (record->type != RECORD_ATTACH && record->type != RECORD_INFO)
		return;
	record->description.heap_max_bytes = unless_zero(state->first_limit_bytes);
	describe_settings(instance->process, record);
}

const struct runtime go_runtime = {
	.name = "go",
	.recognise = go_recognise,
	.plan = go_plan,
	.name_of = go_name_of,
	.amend = go_amend,
	.free_state = hosted_free,
};
