#include "report/target_report.h"

#include "model/headline.h"

#include <stdarg.h>

void target_note(struct target_report *target, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(target->notes, g_strdup_vprintf(format, args));
	va_end(args);
}

struct ranked {
	struct headline headline;
	struct target_report *target;
};

static int worst_first(gconstpointer a, gconstpointer b)
{
	return headlines_worst_first(&((const struct ranked *)a)->headline,
				     &((const struct ranked *)b)->headline);
}

GPtrArray *targets_worst_first(const GPtrArray *targets)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	GPtrArray *sorted = g_ptr_array_new();

	for (guint i = 0; i < targets->len; i++) {
		struct target_report *target = targets->pdata[i];
		struct ranked ranked = { headline_of(target->attach, target->summary), target };

		g_array_append_val(all, ranked);
	}
	g_array_sort(all, worst_first);
	for (guint i = 0; i < all->len; i++)
		g_ptr_array_add(sorted, g_array_index(all, struct ranked, i).target);
	return sorted;
}
