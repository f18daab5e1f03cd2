#include "runtime/hosted.h"

enum presence hosted_recognise(struct instance *instance, const GPtrArray *mappings,
			       const struct image_search *search, struct error *err)
{
	GPtrArray *images = images_search(instance->process, mappings, search, err);
	uint64_t needs;

	instance->state = images;
	if (!images)
		return RUNTIME_UNUSABLE;
	if (!images->len)
		return RUNTIME_ABSENT;
	/* Just after an exec, only the program and its loader are there. */
	if (mappings->len <= 2 && image_section(images->pdata[0], ".gnu.version_r", NULL, &needs) &&
	    needs) {
		fail(err, "it has not loaded its libraries, which may hold another runtime");
		return RUNTIME_STARTING;
	}
	return RUNTIME_READY;
}

void hosted_free(void *state)
{
	g_ptr_array_unref(state);
}

struct image *hosted_image(const struct instance *instance)
{
	return ((const GPtrArray *)instance->state)->pdata[0];
}

uint64_t hosted_export(const struct instance *instance, const char *symbol)
{
	g_autoptr(symbols_t) symbols = symbols_load_exported(hosted_image(instance), NULL);

	return symbols ? symbols_address(symbols, symbol) : 0;
}

void hosted_plan_limits(const struct instance *instance, const struct trace_options *options,
			struct plan *plan)
{
	const GPtrArray *images = instance->state;

	if (options->jit)
		plan_unavailable(plan, "jit", "not traced in %s", instance->runtime->name);
	if (options->stacks)
		plan_unavailable(plan, "stacks", "not traced in %s", instance->runtime->name);
	if (images->len > 1)
		plan_unavailable(plan, "other_copies",
				 "%s may hold a runtime of its own; only the one in %s is traced",
				 image_name(images->pdata[1]), image_name(images->pdata[0]));
}
