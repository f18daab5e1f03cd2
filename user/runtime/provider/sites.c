#include "runtime/provider/sites.h"

#include "target/usdt.h"

#include <gctrace/provider.h>

#define MAX_SITES 1024
#define BIT(probe) (1U << PROVIDER_##probe)
#define COLLECTIONS (BIT(COLLECTION_BEGIN) | BIT(COLLECTION_END))
#define PAUSES (BIT(PAUSE_BEGIN) | BIT(PAUSE_END))
#define PHASES (BIT(PHASE_BEGIN) | BIT(PHASE_END))

static const struct {
	const char *name;
	unsigned int arguments;
} probes[PROVIDER_PROBE_COUNT] = {
	[PROVIDER_PAUSE_BEGIN] = { "pause_begin", 3 },
	[PROVIDER_PAUSE_REACHED] = { "pause_reached", 1 },
	[PROVIDER_PAUSE_END] = { "pause_end", 1 },
	[PROVIDER_COLLECTION_BEGIN] = { "collection_begin", 6 },
	[PROVIDER_COLLECTION_END] = { "collection_end", 3 },
	[PROVIDER_PHASE_BEGIN] = { "phase_begin", 4 },
	[PROVIDER_PHASE_END] = { "phase_end", 2 },
	[PROVIDER_EVACUATION] = { "evacuation", 2 },
	[PROVIDER_STATUS_CHANGE] = { "status_change", 3 },
	[PROVIDER_STALL] = { "stall", 3 },
	[PROVIDER_COMPILE] = { "compile", 5 },
	[PROVIDER_JVMTI_EVENT] = { "jvmti_event", 4 },
};

/* Each program's sites in a file share one link. */
enum group {
	GROUP_PAUSE,
	GROUP_ACTIVITY,
	GROUP_COMPILE,
	GROUP_COUNT
};
static const char *const programs[] = { "provider_pause", "provider_activity", "provider_compile" };

static const struct feature {
	const char *name;
	enum group group;
	unsigned int needs; /* a bit for each probe */
	bool expected;	    /* of any collector, so its absence is worth a word */
} features[] = {
	{ "pauses", GROUP_PAUSE, PAUSES, true },
	{ "ttsp", GROUP_PAUSE, PAUSES | BIT(PAUSE_REACHED), true },
	{ "collections", GROUP_ACTIVITY, COLLECTIONS, true },
	{ "phases", GROUP_ACTIVITY, COLLECTIONS | PHASES, true },
	{ "evacuation", GROUP_ACTIVITY, COLLECTIONS | BIT(EVACUATION), true },
	{ "status", GROUP_ACTIVITY, BIT(STATUS_CHANGE), false },
	{ "stalls", GROUP_ACTIVITY, BIT(STALL), false },
	{ "jvmti_events", GROUP_ACTIVITY, BIT(JVMTI_EVENT), false },
	{ "jit", GROUP_COMPILE, BIT(COMPILE), true },
};

struct site {
	const struct image *image;
	unsigned int probe;
	struct probe_spec spec;
};

struct survey {
	GArray *sites;
	unsigned int present; /* a bit for each probe */
	struct provider_layout *layouts;
	uint32_t layout_count;
};

static bool find_layout(struct survey *survey, const struct provider_layout *layout,
			uint32_t *index)
{
	for (*index = 0; *index < survey->layout_count; ++*index)
		if (!memcmp(&survey->layouts[*index], layout, sizeof(*layout)))
			return true;
	if (survey->layout_count == PROVIDER_MAX_LAYOUTS)
		return false;
	survey->layouts[survey->layout_count++] = *layout;
	return true;
}

static bool add_site(struct survey *survey, const struct image *image,
		     const struct usdt_site *found, struct error *err)
{
	struct site site = {
		image, 0, { .address = found->address, .semaphore_offset = found->semaphore_offset }
	};
	struct provider_layout layout = { 0 };

	while (strcmp(probes[site.probe].name, found->name) != 0)
		if (++site.probe == PROVIDER_PROBE_COUNT)
			return true;
	if (!found->sound || found->register_count < probes[site.probe].arguments)
		return fail(err,
			    "%s: the probe gctrace:%s is malformed; build it with gctrace/probes.h",
			    image_path(image), found->name);
	layout.probe = site.probe;
	memcpy(layout.registers, found->registers, probes[site.probe].arguments);
	if (survey->sites->len == MAX_SITES || !find_layout(survey, &layout, &site.spec.argument))
		return fail(
			err,
			"%s: too many gctrace probes; the limit is %d sites with %d layouts of arguments",
			image_path(image), MAX_SITES, PROVIDER_MAX_LAYOUTS);
	survey->present |= 1U << site.probe;
	g_array_append_val(survey->sites, site);
	return true;
}

/* `chosen` has a bit for each probe. */
static bool plan_image(const struct survey *survey, struct image *image,
		       const struct feature *first, unsigned int chosen, struct plan *plan)
{
	g_autoptr(GArray) specs = g_array_new(TRUE, FALSE, sizeof(struct probe_spec));

	for (guint i = 0; i < survey->sites->len; i++) {
		struct site site = g_array_index(survey->sites, struct site, i);

		site.spec.program = programs[first->group];
		if (site.image == image && chosen >> site.probe & 1)
			g_array_append_val(specs, site.spec);
	}
	return !specs->len ||
	       plan_try(plan, first->name,
			first->group == GROUP_PAUSE ? PROBES_REQUIRED : PROBES_OPTIONAL, image,
			NULL, &g_array_index(specs, struct probe_spec, 0));
}

static bool plan_group(const struct survey *survey, const GPtrArray *images, enum group group,
		       struct plan *plan, struct error *err)
{
	const struct feature *first = NULL;
	unsigned int chosen = 0;

	for (const struct feature *each = features; each < features + G_N_ELEMENTS(features);
	     each++) {
		unsigned int absent = each->needs & ~survey->present;

		if (each->group != group)
			continue;
		if (absent && (each->expected || each->needs != absent))
			plan_unavailable(plan, each->name, "the program has no gctrace:%s probe",
					 probes[g_bit_nth_lsf(absent, -1)].name);
		if (absent)
			continue;
		chosen |= each->needs;
		if (first)
			plan_provides(plan, each->name, "usdt");
		else
			first = each;
	}
	for (guint i = 0; first && i < images->len; i++)
		if (!plan_image(survey, images->pdata[i], first, chosen, plan))
			return fail(err, "%s: a gctrace probe lies outside the file's code",
				    image_path(images->pdata[i]));
	return true;
}

bool sites_plan(const GPtrArray *images, const struct trace_options *options, struct plan *plan,
		struct error *err)
{
	const bool wanted[GROUP_COUNT] = { true, !options->pauses_only, options->jit };
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(struct site));
	struct provider_state *state = PLAN_ADAPTER_STATE(plan, struct provider_state);
	struct survey survey = { .sites = sites, .layouts = state->layouts };

	for (guint i = 0; i < images->len; i++) {
		g_autoptr(GArray) found = usdt_sites(images->pdata[i], PROVIDER_NAME);

		for (guint j = 0; j < found->len; j++)
			if (!add_site(&survey, images->pdata[i],
				      &g_array_index(found, struct usdt_site, j), err))
				return false;
	}
	for (enum group group = 0; group < GROUP_COUNT; group++)
		if (wanted[group] && !plan_group(&survey, images, group, plan, err))
			return false;
	return plan->sets->len ||
	       fail(err, "its gctrace probes give nothing to trace with these options; pauses need "
			 "both pause_begin and pause_end");
}
