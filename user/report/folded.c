#include "report/folded.h"

#include "base/printable.h"
#include "report/target_report.h"

#include <inttypes.h>

/* The format has no way to quote its separator. */
static void append_name(GString *out, const char *name, char separator)
{
	g_autofree char *safe = printable(name ?: "[unknown]");

	g_string_append_c(g_string_append(out, g_strdelimit(safe, ";", ':')), separator);
}

static void append_line(GString *out, const struct allocation *site)
{
	for (size_t i = site->stack.count; i > 0; i--)
		append_name(out, site->stack.items[i - 1], ';');
	append_name(out, site->class, ' ');
	g_string_append_printf(out, "%" PRIu64 "\n", site->bytes.value);
}

bool folded_stacks(const GPtrArray *targets, GString *out, struct error *err)
{
	bool was_sampled = false, is_excerpt = false;

	for (guint i = 0; i < targets->len; i++) {
		const struct record *summary = ((struct target_report *)targets->pdata[i])->summary;
		const struct allocations *all = summary ? &summary->summary.allocations : NULL;

		is_excerpt |= summary && summary->summary.excerpt;
		was_sampled |= all && all->unsampled_bytes.known;
		for (size_t j = 0; all && j < all->sites.count; j++)
			append_line(out, &all->sites.items[j]);
	}
	if (out->len)
		return true;
	if (was_sampled)
		return fail(err, "--folded: no allocation was sampled; trace for longer");
	if (is_excerpt)
		return fail(err, "--folded: allocations are only in the summaries of a trace with "
				 "--alloc, and no two of those fit the range; widen it, or trace "
				 "with a shorter --interval");
	return fail(err, "--folded: no summary here has allocations; save one with "
			 "`gctrace -p PID --alloc --json`");
}
