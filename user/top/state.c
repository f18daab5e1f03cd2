#include "top/state.h"

#include "model/finding.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static char *ending_of(const struct detach *detach)
{
	const char *signal =
		detach->signal.value < NSIG ? sigabbrev_np((int)detach->signal.value) : NULL;

	if (detach->oom_killed)
		return g_strdup("OOM-killed");
	if (detach->signal.known)
		return signal ? g_strdup_printf("killed (SIG%s)", signal)
			      : g_strdup_printf("killed (signal %" PRIu64 ")",
						detach->signal.value);
	if (detach->exit_code.known)
		return g_strdup_printf("exited (code %" PRIu64 ")", detach->exit_code.value);
	if (!strcmp(detach->reason, "exec"))
		return g_strdup("called exec");
	return g_strdup(strcmp(detach->reason, "exit") ? "no longer traced" : "exited");
}

char *state_of_process(const struct entry *entry)
{
	if (entry->untraced_reason)
		return g_strconcat("not traced: ", entry->untraced_reason, NULL);
	if (entry->detach)
		return ending_of(&entry->detach->detach);
	if (entry->open_ns)
		return g_strconcat("PAUSED ", DURATION(known(entry->open_ns)), NULL);
	return NULL;
}

enum form {
	FORM_FULL,
	FORM_SHORT_SEVERITY,
	FORM_ID
};

static char *finding_in(enum form form, const struct summary *summary)
{
	const struct finding *worst = summary->findings.items;
	g_autofree char *severity = g_ascii_strup(worst->severity, form == FORM_FULL ? -1 : 4);
	g_autofree char *more = g_strdup_printf(" (+%zu)", summary->findings.count - 1);

	return g_strconcat(severity, " ", form == FORM_ID ? worst->id : worst->title,
			   form == FORM_FULL && summary->findings.count > 1 ? more : "", NULL);
}

static char *state_in(enum form form, const struct entry *entry)
{
	const struct summary *summary = entry->summary ? &entry->summary->summary : NULL;
	g_autofree char *process = state_of_process(entry);
	g_autofree char *finding =
		summary && summary->findings.count ? finding_in(form, summary) : NULL;

	if (process && finding)
		return g_strconcat(process, "; ", finding, NULL);
	if (process || finding)
		return g_strdup(process ?: finding);
	if (!summary)
		return g_strdup("not checked yet");
	return summary->unchecked.count
		       ? g_strdup_printf("none, but %zu not checked", summary->unchecked.count)
		       : g_strdup("none");
}

char *state_within(const struct entry *entry, int columns)
{
	for (enum form form = FORM_FULL;; form++) {
		char *state = state_in(form, entry);

		if (form == FORM_ID || text_width(state) <= columns)
			return state;
		g_free(state);
	}
}

enum colour state_colour(const struct entry *entry)
{
	const struct finding *worst = entry->whole.worst_finding;
	enum severity severity = worst ? severity_of(worst) : SEVERITY_NONE;

	if (entry->detach)
		return entry_has_failed(entry) ? COLOUR_RED : COLOUR_DIM;
	if (entry->open_ns || severity == SEVERITY_CRITICAL)
		return COLOUR_RED;
	return entry->untraced_reason || severity == SEVERITY_WARNING ? COLOUR_YELLOW
								      : COLOUR_PLAIN;
}
