/* The module for Ruby (CRuby), in an executable or in libruby. */
#include "model/unseen.h"
#include "arch/cpu.h"
#include "runtime/hosted.h"
#include "runtime/ruby/heap.h"
#include "runtime/ruby/objspace.h"

#define MAX_VERSION_SIZE 32

static const struct image_search search = { "*ruby*", image_exports, "rb_gc_count" };

static const struct probe_spec probes[] = {
	{ "ruby_gc", USDT("ruby", "gc__mark__begin"), .argument = RUBY_MARK_BEGIN },
	{ "ruby_gc", USDT("ruby", "gc__mark__end"), .argument = RUBY_MARK_END },
	{ "ruby_gc", USDT("ruby", "gc__sweep__begin"), .argument = RUBY_SWEEP_BEGIN },
	{ "ruby_gc", USDT("ruby", "gc__sweep__end"), .argument = RUBY_SWEEP_END },
	{ 0 },
};

static const char *const names[] = {
	[RUBY_MARK] = "mark",	     [RUBY_SWEEP] = "sweep",	  [RUBY_BY_NEWOBJ] = "newobj",
	[RUBY_BY_MALLOC] = "malloc", [RUBY_BY_METHOD] = "method", [RUBY_BY_CAPI] = "capi",
	[RUBY_BY_STRESS] = "stress",
};

static enum presence ruby_recognise(struct instance *instance, const GPtrArray *mappings,
				    struct error *err)
{
	enum presence presence = hosted_recognise(instance, mappings, &search, err);
	uint64_t version = presence == RUNTIME_READY ? hosted_export(instance, "ruby_version") : 0;

	if (version)
		instance->version =
			image_read_text(hosted_image(instance), version, MAX_VERSION_SIZE);
	instance->collector = g_strdup("mark-sweep");
	return presence;
}

static void plan_objspace(const struct instance *instance, struct ruby_state *state,
			  struct plan *plan)
{
	struct image *image = hosted_image(instance);

	if (!objspace_find(image, &state->way)) {
		g_autofree char *reason =
			cpu.load_chain
				? g_strdup_printf("the collector's state cannot be found in %s",
						  image_name(image))
				: g_strdup_printf("the state of Ruby's collector is not read on %s",
						  cpu.name);

		plan_unavailable(plan, "kinds", "%s", reason);
		plan_unavailable(plan, "heap", "%s", reason);
	} else if (ruby_heap_find(instance->version, &state->way, &state->heap)) {
		plan_provides(plan, "heap", "usdt");
	} else {
		plan_unavailable(plan, "heap",
				 "where this Ruby keeps the counters of GC.stat is not known");
	}
}

static bool ruby_plan(struct instance *instance, const struct trace_options *options,
		      struct plan *plan, struct error *err)
{
	struct ruby_state *state = PLAN_ADAPTER_STATE(plan, struct ruby_state);
	struct image *image = hosted_image(instance);

	if (!plan_try(plan, "pauses", PROBES_REQUIRED, image, NULL, probes))
		return fail(
			err,
			"%s has no USDT probes for its collector, and no function marks the end "
			"of a pause; use a Ruby that was configured with --enable-dtrace "
			"(Debian 12's is; Debian 13's and conda-forge's are not)",
			image_name(image));
	plan_unavailable(plan, INCREMENTAL_MARKING_FEATURE,
			 "Ruby has a probe only for the first step of a major collection's mark");
	state->collections = !options->pauses_only;
	if (state->collections) {
		plan_provides(plan, "collections", "usdt");
		plan_provides(plan, "phases", "usdt");
		plan_objspace(instance, state, plan);
	}
	hosted_plan_limits(instance, options, plan);
	return true;
}

static char *ruby_name_of(struct instance *instance G_GNUC_UNUSED, uint64_t name)
{
	return HOSTED_NAME(names, name);
}

const struct runtime ruby_runtime = {
	.name = "ruby",
	.recognise = ruby_recognise,
	.plan = ruby_plan,
	.name_of = ruby_name_of,
	.free_state = hosted_free,
};
