#include "diagnose/diagnose.h"

#include "diagnose/rules/rules.h"

#include <string.h>

#define HOTSPOT (1U << FAMILY_HOTSPOT)
#define GO (1U << FAMILY_GO)
#define DOTNET (1U << FAMILY_DOTNET)
#define OTHER (1U << FAMILY_OTHER)
#define LIST_OF(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* The collectors that stop the program for a whole young collection. */
#define YOUNG_IN_PAUSES LIST_OF("Serial", "Parallel", "CMS", "G1")

/*
 * Causes come before their symptoms. Each rule may claim a part of the collector's time in pauses,
 * and the later ones are weighed by what is left.
 */
static const struct rule {
	const char *id;
	rule_fn *check;
	const char *const *needs;      /* features, as the `attach` record names them */
	const char *const *symptom_of; /* earlier rules that may account for it */
	unsigned int families;	       /* a bit for each that it applies to; 0 for all */
	const char *const *collectors; /* of HotSpot, that it applies to; NULL for all */
	bool is_new;		       /* an older log may lack what it rests on */
	bool needs_delays;	       /* those outside pauses, which no event has */
} rules[] = {
	/* clang-format off */
	{ "heap_full", heap_is_full, .needs = LIST_OF("collections", "live_set", "heap") },
	{ "leak", live_set_grows, .needs = LIST_OF("collections", "live_set", "heap") },
	{ "explicit_gc", program_calls_gc, .needs = LIST_OF("collections", "kinds") },
	{ "metaspace", metaspace_starts_gcs, .needs = LIST_OF("collections"), .families = HOTSPOT },
	{ "reference_processing", references_are_slow, LIST_OF("collections", "phases", "young_phases"),
	  LIST_OF("heap_full"), HOTSPOT, YOUNG_IN_PAUSES, .is_new = true },
	{ "string_table", string_table_is_slow, LIST_OF("collections", "phases", "young_phases"),
	  LIST_OF("heap_full"), HOTSPOT, YOUNG_IN_PAUSES, .is_new = true },
	{ "humongous", humongous_objects_start_gcs, LIST_OF("collections"),
	  LIST_OF("heap_full"), HOTSPOT | DOTNET, .collectors = LIST_OF("G1") },
	{ "evacuation_failure", evacuation_fails, LIST_OF("collections", "failures"),
	  LIST_OF("heap_full", "humongous"), HOTSPOT, YOUNG_IN_PAUSES, .is_new = true },
	{ "promotion", garbage_is_promoted, LIST_OF("collections", "promotion"),
	  LIST_OF("heap_full", "evacuation_failure"), HOTSPOT, YOUNG_IN_PAUSES, .is_new = true },
	{ "allocation_stall", allocations_stall, LIST_OF("collections", "stalls"),
	  LIST_OF("heap_full"), HOTSPOT | DOTNET | OTHER, LIST_OF("Shenandoah", "ZGC"), .is_new = true },
	{ "pacing", allocations_are_paced, LIST_OF("collections", "stalls", "stalls.pacing"),
	  LIST_OF("heap_full"), HOTSPOT | GO, LIST_OF("Shenandoah"), .is_new = true },
	{ "gc_overhead", gc_takes_too_long, .symptom_of = LIST_OF("heap_full") },
	{ "gc_locker", critical_regions_block_gc, LIST_OF("stalls.gc_locker"), .families = HOTSPOT, .is_new = true },
	{ "safepoint_requests", program_asks_for_safepoints, .symptom_of = LIST_OF("explicit_gc") },
	{ "late_thread", thread_is_late, LIST_OF("why", "last_thread"),
	  .families = HOTSPOT | GO | DOTNET | OTHER, .is_new = true },
	{ "cpu_quota", quota_throttles, LIST_OF("why", "why.throttled"), .is_new = true, .needs_delays = true },
	{ "neighbour", others_hold_the_cpu, .needs = LIST_OF("why") },
	{ "blocked_write", writes_block, LIST_OF("why"), .is_new = true, .needs_delays = true },
	{ "page_faults", mapped_file_is_slow, LIST_OF("why", "why.fault_file"), .is_new = true, .needs_delays = true },
	{ "first_touch", pages_are_fresh, LIST_OF("why"), .is_new = true },
	{ "memory_limit", memory_is_short, LIST_OF("why"), .is_new = true, .needs_delays = true },
	{ "stopped", process_is_stopped, LIST_OF("why"), .is_new = true, .needs_delays = true },
	{ "stolen", hypervisor_steals, .needs = LIST_OF("why", "why.stolen") },
	/* clang-format on */
};

const char *diagnose_id(size_t index)
{
	return index < G_N_ELEMENTS(rules) ? rules[index].id : NULL;
}

static bool applies(const struct rule *rule, const struct subject *subject)
{
	const char *collector = subject->about->collector;

	if (rule->families && !(rule->families >> subject->profile->family & 1))
		return false;
	return subject->profile->family != FAMILY_HOTSPOT || !rule->collectors || !collector ||
	       g_strv_contains(rule->collectors, collector);
}

static bool has_source(const struct description *about, const char *feature)
{
	for (size_t i = 0; i < about->sources.count; i++)
		if (!g_strcmp0(about->sources.items[i].feature, feature))
			return true;
	return false;
}

/* What the trace lacks for a rule, or NULL. */
static const char *obstacle(const struct rule *rule, const struct subject *subject)
{
	const struct description *about = subject->about;

	if (!rule->needs)
		return NULL;
	if (!about->runtime)
		return "the log has no attach record";
	for (size_t i = 0; i < about->unavailable.count; i++)
		if (g_strv_contains(rule->needs, about->unavailable.items[i].feature ?: ""))
			return about->unavailable.items[i].reason ?: "it is unavailable";
	if (g_strv_contains(rule->needs, "why") && !has_source(about, "why"))
		return "--no-why leaves the scheduler out";
	if (!g_strv_contains(rule->needs, "why") && about->filters.pauses_only)
		return "--pauses-only leaves collections and stalls out";
	if (!g_strv_contains(rule->needs, "why") && subject->summary->dropped_probes)
		return "its probes fired too often, and were detached";
	if (rule->is_new && !about->machine.memory_bytes.known)
		return "the log is from a gctrace that may not have measured it";
	if (g_strv_contains(rule->needs, "collections") && about->filters.summary_only &&
	    !about->machine.memory_bytes.known &&
	    !subject->summary->counts[COUNT_COLLECTIONS].count)
		return "the log has neither collections nor their counts";
	return NULL;
}

/* `causes` has the ids of the findings so far that account for their symptoms. */
static bool is_symptom(const struct rule *rule, GPtrArray *causes)
{
	for (guint i = 0; rule->symptom_of && i < causes->len; i++)
		if (g_strv_contains(rule->symptom_of, causes->pdata[i]))
			return true;
	return false;
}

static void apply(const struct rule *rule, struct subject *subject, GPtrArray *causes,
		  struct record *into)
{
	g_autoptr(GString) evidence = g_string_new(NULL);
	g_autoptr(GString) remedy = g_string_new(NULL);
	g_autoptr(GString) unchecked = g_string_new(NULL);
	struct draft draft = { .evidence = evidence, .remedy = remedy, .unchecked = unchecked };

	rule->check(subject, &draft);
	if (!draft.severity) {
		const char *lacking = obstacle(rule, subject);

		if (lacking || unchecked->len)
			unchecked_add(into, rule->id, lacking ?: unchecked->str);
		return;
	}
	findings_add(into, &(struct finding){ rule->id, severity_name(draft.severity), draft.title,
					      evidence->str, remedy->str,
					      .cost_ns = known(draft.cost_ns) });
	subject->unclaimed_ns = excess(subject->unclaimed_ns, draft.claimed_ns);
	if (!draft.has_symptoms || draft.severity < SEVERITY_WARNING)
		return;
	g_ptr_array_add(causes, (char *)rule->id);
	subject->heap_is_thrashing |= rule->check == heap_is_full;
}

void diagnose_since(const struct record *attach, const struct record *summary,
		    const struct totals *earlier, struct record *into)
{
	static const struct description unknown;
	const struct description *about = attach ? &attach->description : &unknown;
	g_autoptr(GPtrArray) causes = g_ptr_array_new();
	struct totals totals;

	totals_read(&totals, about, &summary->summary);
	if (earlier)
		totals_subtract(&totals, earlier);

	struct subject subject = subject_of(about, summary, &totals);

	for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
		if (applies(rule, &subject) && !is_symptom(rule, causes))
			apply(rule, &subject, causes, into);
}

void diagnose(const struct record *attach, const struct record *summary, struct record *into)
{
	diagnose_since(attach, summary, NULL, into);
}

void diagnose_note_missing_delays(struct record *summary)
{
	for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
		if (rule->needs_delays && !findings_get(&summary->summary, rule->id))
			unchecked_add(summary, rule->id,
				      "outside pauses it shows only in a saved summary");
}

void diagnose_note_symptoms(struct record *summary)
{
	for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
		for (const char *const *id = rule->symptom_of; id && *id; id++) {
			const struct finding *cause = findings_get(&summary->summary, *id);
			g_autofree char *reason =
				g_strdup_printf("it would be a symptom of %s", *id);

			if (cause && severity_of(cause) >= SEVERITY_WARNING &&
			    !findings_get(&summary->summary, rule->id))
				unchecked_add(summary, rule->id, reason);
		}
	}
}
