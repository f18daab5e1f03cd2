#include "runtime/provider/sites.h"

#include "abi/provider.h"
#include "elf/usdt.h"

/* Each takes a slot in libbpf's table, and a tenth of a second to remove. */
#define MAX_SITES 256
#define BIT(probe) (1U << PROVIDER_##probe)
#define COLLECTIONS (BIT(COLLECTION_BEGIN) | BIT(COLLECTION_END))
#define PAUSES (BIT(PAUSE_BEGIN) | BIT(PAUSE_END))
#define PHASES (BIT(PHASE_BEGIN) | BIT(PHASE_END))

static const char *const probes[PROVIDER_PROBE_COUNT] = {
	[PROVIDER_PAUSE_BEGIN] = "pause_begin",
	[PROVIDER_PAUSE_REACHED] = "pause_reached",
	[PROVIDER_PAUSE_END] = "pause_end",
	[PROVIDER_COLLECTION_BEGIN] = "collection_begin",
	[PROVIDER_COLLECTION_END] = "collection_end",
	[PROVIDER_PHASE_BEGIN] = "phase_begin",
	[PROVIDER_PHASE_END] = "phase_end",
	[PROVIDER_EVACUATION] = "evacuation",
	[PROVIDER_STATUS_CHANGE] = "status_change",
	[PROVIDER_STALL] = "stall",
	[PROVIDER_COMPILE] = "compile",
	[PROVIDER_JVMTI_EVENT] = "jvmti_event",
};

/* The probes that are attached, or withdrawn, together. */
enum group {
	GROUP_PAUSE,
	GROUP_COLLECTION,
	GROUP_STATUS,
	GROUP_STALL,
	GROUP_JVMTI,
	GROUP_COMPILE,
	GROUP_COUNT
};

static const char *program_of(enum group group)
{
	if (group == GROUP_PAUSE)
		return "provider_pause";
	return group == GROUP_COMPILE ? "provider_compile" : "provider_activity";
}

static bool is_wanted(enum group group, const struct trace_options *options)
{
	return group == GROUP_PAUSE ||
	       (group == GROUP_COMPILE ? options->jit : !options->pauses_only);
}

static const struct feature {
	const char *name;
	enum group group;
	unsigned int needs; /* a bit for each probe */
	bool expected;	    /* of any collector, so its absence is worth a word */
} features[] = {
	{ "pauses", GROUP_PAUSE, PAUSES, true },
	{ "ttsp", GROUP_PAUSE, PAUSES | BIT(PAUSE_REACHED), true },
	{ "collections", GROUP_COLLECTION, COLLECTIONS, true },
	{ "phases", GROUP_COLLECTION, COLLECTIONS | PHASES, true },
	{ "evacuation", GROUP_COLLECTION, COLLECTIONS | BIT(EVACUATION), true },
	{ "status", GROUP_STATUS, BIT(STATUS_CHANGE), false },
	{ "stalls", GROUP_STALL, BIT(STALL), false },
	{ "jvmti_events", GROUP_JVMTI, BIT(JVMTI_EVENT), false },
	{ "jit", GROUP_COMPILE, BIT(COMPILE), true },
};

/* `chosen` has a bit for each probe. */
static bool plan_image(struct image *image, const struct feature *first, unsigned int chosen,
		       struct plan *plan)
{
	g_autoptr(GArray) specs = g_array_new(TRUE, FALSE, sizeof(struct probe_spec));

	for (unsigned int probe = 0; probe < PROVIDER_PROBE_COUNT; probe++) {
		struct probe_spec spec = { program_of(first->group),
					   USDT(PROVIDER_NAME, probes[probe]), .argument = probe };

		if (chosen >> probe & 1 && image_usdt_sites(image, PROVIDER_NAME, probes[probe]))
			g_array_append_val(specs, spec);
	}
	return !specs->len ||
	       plan_try(plan, first->name,
			first->group == GROUP_PAUSE ? PROBES_REQUIRED : PROBES_OPTIONAL, image,
			NULL, &g_array_index(specs, struct probe_spec, 0));
}

static bool plan_group(unsigned int present, const GPtrArray *images, enum group group,
		       struct plan *plan, struct error *err)
{
	const struct feature *first = NULL;
	unsigned int chosen = 0;

	for (const struct feature *each = features; each < features + G_N_ELEMENTS(features);
	     each++) {
		unsigned int absent = each->needs & ~present;

		if (each->group != group)
			continue;
		if (absent && (each->expected || each->needs != absent))
			plan_unavailable(plan, each->name, "the program has no gctrace:%s probe",
					 probes[g_bit_nth_lsf(absent, -1)]);
		if (absent)
			continue;
		chosen |= each->needs;
		if (first)
			plan_provides(plan, each->name, "usdt");
		else
			first = each;
	}
	for (guint i = 0; first && i < images->len; i++)
		if (!plan_image(images->pdata[i], first, chosen, plan))
			return fail(err, "%s: a gctrace probe has more than 64 sites",
				    image_path(images->pdata[i]));
	return true;
}

static bool check_probe(const struct image *image, const char *probe, struct error *err)
{
	if (usdt_is_sound(image, PROVIDER_NAME, probe))
		return true;

	g_autofree char *argument = usdt_unreadable_argument(image, PROVIDER_NAME, probe);

	if (argument)
		return fail(err,
			    "%s: the probe gctrace:%s has an argument that libbpf cannot read, %s; "
			    "build it with gctrace/probes.h, which keeps arguments in registers",
			    image_path(image), probe, argument);
	return fail(err, "%s: the probe gctrace:%s is malformed; build it with gctrace/probes.h",
		    image_path(image), probe);
}

/* Sets a bit in `*present` for each probe that some file has. */
static bool survey(const GPtrArray *images, unsigned int *present, struct error *err)
{
	size_t total = 0;

	for (guint i = 0; i < images->len; i++) {
		struct image *image = images->pdata[i];

		for (unsigned int probe = 0; probe < PROVIDER_PROBE_COUNT; probe++) {
			size_t sites = image_usdt_sites(image, PROVIDER_NAME, probes[probe]);

			total += sites;
			*present |= (sites != 0) << probe;
			if (total > MAX_SITES)
				return fail(err, "too many gctrace probes; the limit is %d sites",
					    MAX_SITES);
			if (!check_probe(image, probes[probe], err))
				return false;
		}
	}
	return true;
}

bool sites_plan(const GPtrArray *images, const struct trace_options *options, struct plan *plan,
		struct error *err)
{
	unsigned int present = 0;

	if (!survey(images, &present, err))
		return false;
	for (enum group group = 0; group < GROUP_COUNT; group++)
		if (is_wanted(group, options) && !plan_group(present, images, group, plan, err))
			return false;
	return plan->sets->len ||
	       fail(err, "its gctrace probes give nothing to trace with these options; pauses need "
			 "both pause_begin and pause_end");
}
