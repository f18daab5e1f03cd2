/* The module for CPython, in an executable or in libpython. */
#include "abi/cpython.h"
#include "runtime/cpython/callback.h"
#include "runtime/cpython/static_function.h"
#include "runtime/hosted.h"

#include <stdio.h>

static const struct image_search search = { "*python*", image_exports, "PyGC_Collect" };

static const struct probe_spec by_usdt[] = {
	{ "cpython_usdt", USDT("python", "gc__start"), .argument = CPYTHON_START },
	{ "cpython_usdt", USDT("python", "gc__done"), .argument = CPYTHON_DONE },
	{ 0 },
};

/* Before 3.11 no constant holds it, but the file's name usually has the first two parts. */
static char *version_of(const struct instance *instance)
{
	const struct image *image = hosted_image(instance);
	uint64_t address = hosted_export(instance, "Py_Version");
	const char *named = strstr(image_name(image), "python");
	unsigned int major, minor;
	uint32_t packed;

	if (address && image_read(image, address, &packed, sizeof(packed)))
		return g_strdup_printf("%u.%u.%u", packed >> 24, packed >> 16 & 0xff,
				       packed >> 8 & 0xff);
	if (named && sscanf(named, "python%1u.%2u", &major, &minor) == 2)
		return g_strdup_printf("%u.%u", major, minor);
	return NULL;
}

/* Only a build without the GIL counts references for each thread. */
static bool is_free_threaded(const struct instance *instance)
{
	return hosted_export(instance, "_Py_MergeZeroLocalRefcount");
}

static enum presence cpython_recognise(struct instance *instance, const GPtrArray *mappings,
				       struct error *err)
{
	enum presence presence = hosted_recognise(instance, mappings, &search, err);

	if (presence == RUNTIME_READY) {
		instance->version = version_of(instance);
		instance->collector =
			g_strdup(is_free_threaded(instance) ? "free-threaded" : "cyclic");
	}
	return presence;
}

/* `symbols` may be NULL. */
static bool plan_stops(struct image *image, const struct symbols *symbols, struct plan *plan)
{
	g_autoptr(GArray) specs = static_function_specs();

	if (symbols &&
	    static_function_add(specs, symbols, "stop_the_world", "cpython_world", CPYTHON_START) &&
	    static_function_add(specs, symbols, "start_the_world", "cpython_world", CPYTHON_DONE) &&
	    plan_try(plan, "pauses", PROBES_REQUIRED, image, NULL, (void *)specs->data))
		return true;
	plan_unavailable(plan, "world_stops",
			 "needs the symbols of %s; each collection counts as one pause, although "
			 "other threads run during part of it, and other stops are not seen",
			 image_name(image));
	return false;
}

static bool cpython_plan(struct instance *instance, const struct trace_options *options,
			 struct plan *plan, struct error *err)
{
	struct cpython_state *state = PLAN_ADAPTER_STATE(plan, struct cpython_state);
	struct image *image = hosted_image(instance);
	bool usdt = plan_try(plan, "pauses", PROBES_REQUIRED, image, NULL, by_usdt);
	bool free_threaded = is_free_threaded(instance);
	g_autoptr(symbols_t) symbols =
		usdt && !free_threaded ? NULL : symbols_load_mapped(image, instance->process, err);

	if (!usdt && !(symbols && callback_plan(instance, symbols, plan, err)))
		return false;
	state->stops_world = free_threaded && plan_stops(image, symbols, plan);
	state->collections = !options->pauses_only;
	if (!options->pauses_only)
		plan_provides(plan, "collections", usdt ? "usdt" : "symbols");
	hosted_plan_limits(instance, options, plan);
	return true;
}

static char *cpython_name_of(struct instance *instance G_GNUC_UNUSED, uint64_t name)
{
	if (name == CPYTHON_OTHER_STOP)
		return g_strdup("stop the world");
	return g_strdup_printf("generation %u", (unsigned int)(name - CPYTHON_NAME(0)));
}

const struct runtime cpython_runtime = {
	.name = "cpython",
	.recognise = cpython_recognise,
	.plan = cpython_plan,
	.name_of = cpython_name_of,
	.free_state = hosted_free,
};
