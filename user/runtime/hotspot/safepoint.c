#include "runtime/hotspot/safepoint.h"

#define RECORD_SAFEPOINT(step) SYMBOL("_ZN14RuntimeService" step "E*")
#define BEGIN RECORD_SAFEPOINT("22record_safepoint_begin")
#define REACHED SYMBOL(SAFEPOINT_REACHED)
#define END RECORD_SAFEPOINT("20record_safepoint_end")
#define TRACING(member) "_ZN16SafepointTracing" member "E"

#define VTABLE_HEADER_BYTES 16
#define MAX_VIRTUAL_METHODS 32

static const struct probe_spec by_account[] = {
	{ "hotspot_safepoint_account", END },
	{ 0 },
};

static const struct probe_spec by_timestamps[] = {
	{ "hotspot_safepoint_begin", BEGIN },
	{ "hotspot_safepoint_reached", REACHED },
	{ "hotspot_safepoint_end", END },
	{ 0 },
};

static const struct probe_spec by_usdt[] = {
	{ "hotspot_usdt_safepoint_begin", USDT("hs_private", "safepoint__begin") },
	{ "hotspot_usdt_operation", USDT("hotspot", "vmops__begin") },
	{ "hotspot_usdt_safepoint_end", USDT("hs_private", "safepoint__end") },
	{ 0 },
};

static bool find_account(const struct planning *planning)
{
	struct hotspot_safepoints *found = &planning->state->safepoints;
	const struct symbols *symbols = planning->symbols;

	found->begin_ns_at = symbols_address(symbols, TRACING("29_last_safepoint_begin_time_ns"));
	found->reached_ns_at = symbols_address(symbols, TRACING("28_last_safepoint_sync_time_ns"));
	found->end_ns_at = symbols_address(symbols, TRACING("27_last_safepoint_end_time_ns"));
	found->type_at = symbols_address(symbols, TRACING("13_current_type"));
	found->clock_offset_ns = process_clock_offset_ns(planning->jvm->process);
	return found->begin_ns_at && found->reached_ns_at && found->end_ns_at && found->type_at;
}

/* Every operation has type() at the same place in its vtable, so any one of them shows where. */
static bool find_operation(const struct planning *planning)
{
	struct hotspot_safepoints *found = &planning->state->safepoints;
	uint64_t vtable = symbols_address(planning->symbols, "_ZTV13VM_ThreadDump");
	uint64_t type = symbols_address(planning->symbols, "_ZNK13VM_ThreadDump4typeEv");
	uint64_t methods[MAX_VIRTUAL_METHODS];

	if (!vtable || !type ||
	    !process_read(planning->jvm->process, vtable + VTABLE_HEADER_BYTES, methods,
			  sizeof(methods)))
		return false;
	for (size_t i = 0; i < MAX_VIRTUAL_METHODS; i++) {
		if (methods[i] != type)
			continue;
		found->type_method_offset = i * sizeof(*methods);
		found->operation_at =
			symbols_address(planning->symbols, "_ZN8VMThread17_cur_vm_operationE");
		return found->operation_at != 0;
	}
	return false;
}

static bool try_pauses(const struct planning *planning, const struct probe_spec *specs)
{
	return plan_try(planning->plan, "pauses", PROBES_REQUIRED, planning->jvm->image,
			planning->symbols, specs);
}

bool safepoint_plan(const struct planning *planning, struct error *err)
{
	const char *library = image_name(planning->jvm->image);

	operation_names_read(planning->jvm, planning->symbols);
	if ((find_account(planning) && try_pauses(planning, by_account)) ||
	    (find_operation(planning) && try_pauses(planning, by_timestamps))) {
		plan_provides(planning->plan, "ttsp", "symbols");
		return true;
	}
	if (!try_pauses(planning, by_usdt))
		return fail(err, "%s has no symbols or USDT probes; install its debug package",
			    library);
	plan_unavailable(planning->plan, "ttsp", "time to safepoint " NEEDS_SYMBOLS, library);
	return true;
}

struct pause_clocks safepoint_clocks(const struct planning *planning)
{
	const struct hotspot_safepoints *found = &planning->state->safepoints;
	struct pause_clocks clocks = { 0 };

	if (plan_uses_program(planning->plan, by_account->program)) {
		clocks.begin_ns_at = found->begin_ns_at;
		clocks.reached_ns_at = found->reached_ns_at;
		clocks.end_ns_at = found->end_ns_at;
		clocks.operation_at = found->type_at;
		clocks.first_operation = HOTSPOT_NAME(HOTSPOT_NAME_OPERATION_TYPE, 0);
		clocks.offset_ns = found->clock_offset_ns;
		g_strlcpy((char *)clocks.thread_name, VM_THREAD_NAME, sizeof(clocks.thread_name));
	}
	return clocks;
}
