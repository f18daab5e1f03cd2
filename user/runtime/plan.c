#include "runtime/plan.h"

#include "arch/branches.h"
#include "elf/usdt.h"

#include <stdarg.h>
#include <string.h>

/* More sites than this for one probe is no real runtime, and each costs the kernel time. */
#define MAX_SITES 64
#define MAX_DECODED_BYTES 16384

static void probe_set_free(gpointer data)
{
	struct probe_set *set = data;

	image_unref(set->image);
	g_array_unref(set->probes);
	g_free(set);
}

static void unavailable_clear(gpointer data)
{
	g_free((char *)((struct unavailable *)data)->reason);
}

struct plan *plan_new(void)
{
	struct plan *plan = g_new0(struct plan, 1);

	plan->sets = g_ptr_array_new_with_free_func(probe_set_free);
	plan->sources = g_array_new(FALSE, FALSE, sizeof(struct source));
	plan->unavailable = g_array_new(FALSE, FALSE, sizeof(struct unavailable));
	g_array_set_clear_func(plan->unavailable, unavailable_clear);
	return plan;
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	g_ptr_array_unref(plan->sets);
	g_array_unref(plan->sources);
	g_array_unref(plan->unavailable);
	g_free(plan);
}

static bool is_harmless(const struct image *image, uint64_t address)
{
	uint8_t instruction[sizeof(uint64_t)];

	return !cpu.harms_if_probed ||
	       (image_read(image, address, instruction, cpu.breakpoint.size) &&
		!cpu.harms_if_probed(instruction));
}

static bool add_site(GArray *probes, struct probe probe, struct image *image, uint64_t address)
{
	if (!image_code_offset(image, address, &probe.file_offset) || !is_harmless(image, address))
		return false;
	g_array_append_val(probes, probe);
	return true;
}

/* The address of the spec's call, or 0. */
static uint64_t find_call(const struct probe_spec *spec, const struct symbol *function,
			  const struct image *image, const struct symbols *symbols)
{
	uint64_t callee = symbols_address(symbols, spec->call.callee);
	uint8_t bytes[MAX_DECODED_BYTES];

	if (!callee || !function->function || function->size > sizeof(bytes) ||
	    !image_read(image, function->address, bytes, function->size))
		return 0;

	g_autoptr(GArray) sites =
		branches_to(&(struct code){ function->address, bytes, function->size }, callee);

	return sites->len == spec->call.count ? g_array_index(sites, uint64_t, spec->call.index)
					      : 0;
}

static bool add_probe(GArray *probes, const struct probe_spec *spec, struct image *image,
		      const struct symbols *symbols)
{
	struct probe probe = { spec->program, spec->provider, spec->usdt, 0, spec->argument };

	if (spec->provider) {
		size_t sites = image_usdt_sites(image, spec->provider, spec->usdt);

		g_array_append_val(probes, probe);
		return sites > 0 && sites <= MAX_SITES &&
		       usdt_is_sound(image, spec->provider, spec->usdt);
	}
	if (!spec->symbol)
		return add_site(probes, probe, image, spec->address);

	g_autoptr(GArray) matches = symbols_match(symbols, spec->symbol);

	if (spec->call.callee) {
		uint64_t site = matches->len == 1
					? find_call(spec, &g_array_index(matches, struct symbol, 0),
						    image, symbols)
					: 0;

		return site && add_site(probes, probe, image, site);
	}
	if (matches->len > MAX_SITES)
		return false;
	for (guint i = 0; i < matches->len; i++) {
		const struct symbol *match = &g_array_index(matches, struct symbol, i);

		if (!match->function || !add_site(probes, probe, image, match->address))
			return false;
	}
	return matches->len > 0;
}

bool plan_try(struct plan *plan, const char *feature, enum probe_need need, struct image *image,
	      const struct symbols *symbols, const struct probe_spec *specs)
{
	g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(struct probe));

	for (const struct probe_spec *spec = specs; spec->program; spec++)
		if (!add_probe(probes, spec, image, symbols))
			return false;

	struct probe_set *set = g_new(struct probe_set, 1);

	*set = (struct probe_set){ feature, specs->provider ? "usdt" : "symbols", need,
				   image_ref(image), g_steal_pointer(&probes) };
	g_ptr_array_add(plan->sets, set);
	return true;
}

void plan_provides(struct plan *plan, const char *feature, const char *source)
{
	struct source provided = { feature, source };

	g_array_append_val(plan->sources, provided);
}

void plan_unavailable(struct plan *plan, const char *feature, const char *format, ...)
{
	struct unavailable missing = { feature, NULL };
	va_list args;

	va_start(args, format);
	g_autofree char *reason = g_strdup_vprintf(format, args);
	va_end(args);
	missing.reason = g_utf8_make_valid(reason, -1);
	g_array_append_val(plan->unavailable, missing);
}

bool plan_has_feature(const struct plan *plan, const char *feature)
{
	for (guint i = 0; i < plan->sets->len; i++)
		if (!strcmp(((const struct probe_set *)plan->sets->pdata[i])->feature, feature))
			return true;
	for (guint i = 0; i < plan->sources->len; i++)
		if (!strcmp(g_array_index(plan->sources, struct source, i).feature, feature))
			return true;
	return false;
}

bool plan_uses_program(const struct plan *plan, const char *program)
{
	for (guint i = 0; i < plan->sets->len; i++) {
		const struct probe_set *set = plan->sets->pdata[i];

		for (guint j = 0; j < set->probes->len; j++)
			if (!strcmp(g_array_index(set->probes, struct probe, j).program, program))
				return true;
	}
	return false;
}

static void add_source(struct record *record, struct source source)
{
	struct description *about = &record->description;

	for (size_t i = 0; i < about->sources.count; i++)
		if (!strcmp(about->sources.items[i].feature, source.feature))
			return;
	*RECORD_APPEND(record, about->sources) = source;
}

void plan_describe(const struct plan *plan, struct record *record)
{
	for (guint i = 0; i < plan->sets->len; i++) {
		const struct probe_set *set = plan->sets->pdata[i];

		add_source(record, (struct source){ set->feature, set->source });
	}
	for (guint i = 0; i < plan->sources->len; i++)
		add_source(record, g_array_index(plan->sources, struct source, i));
	for (guint i = 0; i < plan->unavailable->len; i++) {
		struct unavailable missing =
			g_array_index(plan->unavailable, struct unavailable, i);

		missing.reason = record_text(record, missing.reason);
		*RECORD_APPEND(record, record->description.unavailable) = missing;
	}
}
