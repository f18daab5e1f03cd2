#include "runtime/hotspot/jit.h"

#include "base/printable.h"
#include "runtime/hotspot/method.h"
#include "runtime/hotspot/ranking.h"

/* VMStructs leave out a CompileTask's result. In these JDKs two bools follow its `_osr_bci`. */
#define FIRST_KNOWN_JDK 8
#define LAST_KNOWN_JDK 27
#define SUCCESS_AFTER_OSR_BCI 5

#define BROKER "_ZN13CompileBroker"
#define TASK "P11CompileTask"

static const struct probe_spec by_symbols[] = {
	{ "hotspot_compile_begin", SYMBOL(BROKER "25invoke_compiler_on_methodE" TASK) },
	{ "hotspot_compile_end",
	  SYMBOL(BROKER "18collect_statisticsEP14CompilerThread12elapsedTimer" TASK) },
	{ 0 },
};

static const struct probe_spec by_usdt[] = {
	{ "hotspot_usdt_compile_begin", USDT("hotspot", "method__compile__begin") },
	{ "hotspot_usdt_compile_end", USDT("hotspot", "method__compile__end") },
	{ 0 },
};

static bool find_layout(const struct jvm *jvm, struct hotspot_jit *jit, struct error *err)
{
	uint64_t method, tier, osr_bci;
	const struct wanted_field fields[] = {
		{ "CompileTask::_method", &method },
		{ "CompileTask::_comp_level", &tier },
		{ "CompileTask::_osr_bci", &osr_bci },
		{ 0 },
	};

	if (jvm->jdk < FIRST_KNOWN_JDK || jvm->jdk > LAST_KNOWN_JDK)
		return fail(err, "the compiler's layout in JDK %u is not known", jvm->jdk);
	if (!vmstructs_fields(jvm->structs, fields, err) ||
	    !method_find_names(jvm->structs, &jit->methods, err))
		return false;
	jit->task_method = method;
	jit->task_tier = tier;
	jit->task_osr_bci = osr_bci;
	jit->task_success = osr_bci + SUCCESS_AFTER_OSR_BCI;
	return (method < osr_bci && jit->task_success < tier) ||
	       fail(err, "this JVM's CompileTask is not laid out as expected");
}

static bool try_probes(const struct planning *planning, const struct probe_spec *specs)
{
	return plan_try(planning->plan, "jit", PROBES_OPTIONAL, planning->jvm->image,
			planning->symbols, specs);
}

void jit_plan(const struct planning *planning)
{
	struct error why;

	if (!planning->options->jit)
		return;
	if (find_layout(planning->jvm, &planning->state->jit, &why)) {
		if (try_probes(planning, by_symbols))
			return;
		fail(&why, NEEDS_SYMBOLS, image_name(planning->jvm->image));
	}
	plan_unavailable(planning->plan, try_probes(planning, by_usdt) ? "jit_tiers" : "jit", "%s",
			 why.text);
}

struct troubles {
	GHashTable *recompiled;
	GHashTable *failed;
};

static void add_method(const void *key G_GNUC_UNUSED, const void *value, void *context)
{
	const struct troubled_method *method = value;
	const struct troubles *troubles = context;
	g_autofree char *name = valid_text(method->name, sizeof(method->name));

	ranking_count(troubles->recompiled, name, method->recompiled);
	ranking_count(troubles->failed, name, method->failed);
}

void jit_summarise(const struct map_reader *maps, struct record *summary)
{
	g_autoptr(GHashTable) recompiled = ranking_new();
	g_autoptr(GHashTable) failed = ranking_new();

	maps->each(maps, "jit_troubled", add_method, &(struct troubles){ recompiled, failed });
	ranking_store(recompiled, "recompiled_methods", summary);
	ranking_store(failed, "failed_compilations", summary);
}
