#include "runtime/hotspot/agent.h"

#include "elf/usdt.h"
#include "process/image_search.h"
#include "runtime/provider/sites.h"

#define PROBE(program, name, number)                                                               \
	{                                                                                          \
		program, USDT(PROVIDER_NAME, name), .argument = (number)                           \
	}

_Static_assert(sizeof(struct jvmti_event) != sizeof(struct part_disabled_event),
	       "the module tells its adapters' events apart by their size");

extern const struct runtime provider_runtime;

static const struct probe_spec pauses[] = {
	PROBE("provider_pause", "pause_begin", PROVIDER_PAUSE_BEGIN),
	PROBE("provider_pause", "pause_end", PROVIDER_PAUSE_END),
	{ 0 },
};

static const struct probe_spec events[] = {
	PROBE("provider_activity", "jvmti_event", PROVIDER_JVMTI_EVENT),
	{ 0 },
};

static void agent_clear(gpointer data)
{
	image_unref(((struct agent *)data)->image);
}

GArray *agents_read(struct process *process)
{
	GArray *agents = g_array_new(FALSE, FALSE, sizeof(struct agent));
	g_autoptr(GPtrArray) mappings = mappings_read(process, NULL);
	g_autoptr(GPtrArray) images =
		mappings ? usdt_images(process, mappings, PROVIDER_NAME, NULL) : NULL;

	g_array_set_clear_func(agents, agent_clear);
	for (guint i = 0; images && i < images->len; i++) {
		struct agent agent = { .image = images->pdata[i] };
		uint64_t address, size;

		if (!image_section(agent.image, AGENT_SECTION, &address, &size) ||
		    !process_read(process, address, &agent.state, sizeof(agent.state)) ||
		    agent.state.layout != AGENT_LAYOUT)
			continue;
		image_ref(agent.image);
		g_array_append_val(agents, agent);
	}
	return agents;
}

const struct agent *agents_started(const GArray *agents)
{
	for (guint i = 0; i < agents->len; i++)
		if (g_array_index(agents, struct agent, i).state.started)
			return &g_array_index(agents, struct agent, i);
	return NULL;
}

static bool try_probes(struct plan *plan, const char *feature, enum probe_need need,
		       const struct agent *agent, const struct probe_spec *specs)
{
	if (!agent)
		return false;
	for (const struct probe_spec *spec = specs; spec->program; spec++)
		if (!usdt_is_sound(agent->image, spec->provider, spec->usdt))
			return false;
	if (!plan_try(plan, feature, need, agent->image, NULL, specs))
		return false;
	((struct probe_set *)plan->sets->pdata[plan->sets->len - 1])->source = "agent";
	return true;
}

bool agent_plan(const struct planning *planning, bool has_pauses, struct error *err)
{
	if (has_pauses && !planning->options->agent)
		return true;

	g_autoptr(GArray) agents = agents_read(planning->jvm->process);
	const struct agent *agent = agents_started(agents);
	const char *library = image_name(planning->jvm->image);
	struct plan *plan = planning->plan;

	if (!has_pauses) {
		if (!try_probes(plan, "pauses", PROBES_REQUIRED, agent, pauses)) {
			if (err)
				g_strlcat(err->text, " or use --agent", sizeof(err->text));
			return false;
		}
		plan_unavailable(plan, "other_pauses", "the agent sees only the GC's own work");
		plan_unavailable(plan, "ttsp", "time to safepoint " NEEDS_SYMBOLS, library);
	}
	if (!planning->options->pauses_only &&
	    !try_probes(plan, "jvmti_events", PROBES_OPTIONAL, agent, events))
		plan_unavailable(plan, "jvmti_events", "the agent is not running in this JVM");
	return true;
}

struct record *agent_decode(struct instance *instance, const void *event, size_t size)
{
	return size == sizeof(struct jvmti_event) ? provider_runtime.decode(instance, event, size)
						  : NULL;
}
