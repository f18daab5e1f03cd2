/* The module for CPython, in an executable or in libpython. */
#include "abi/cpython.h"
#include "runtime/cpython/callback.h"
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

static enum presence cpython_recognise(struct instance *instance, const GPtrArray *mappings,
				       struct error *err)
{
	enum presence presence = hosted_recognise(instance, mappings, &search, err);

	if (presence == RUNTIME_READY) {
		instance->version = version_of(instance);
		instance->collector = g_strdup("cyclic");
	}
	return presence;
}

static bool cpython_plan(struct instance *instance, const struct trace_options *options,
			 struct plan *plan, struct error *err)
{
	struct cpython_state *state = PLAN_ADAPTER_STATE(plan, struct cpython_state);
	struct image *image = hosted_image(instance);
	bool usdt = plan_try(plan, "pauses", PROBES_REQUIRED, image, NULL, by_usdt);

	if (!usdt && !callback_plan(instance, plan, err))
		return false;
	state->collections = !options->pauses_only;
	if (!options->pauses_only)
		plan_provides(plan, "collections", usdt ? "usdt" : "symbols");
	hosted_plan_limits(instance, options, plan);
	return true;
}

static char *cpython_name_of(struct instance *instance G_GNUC_UNUSED, uint64_t name)
{
	return g_strdup_printf("generation %u", (unsigned int)(name - CPYTHON_NAME(0)));
}

const struct runtime cpython_runtime = {
	.name = "cpython",
	.recognise = cpython_recognise,
	.plan = cpython_plan,
	.name_of = cpython_name_of,
	.free_state = hosted_free,
};
