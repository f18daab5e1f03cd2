#include "diagnose/allocators.h"

#include "model/allocations.h"

#include <string.h>

/* A site in Arrays.copyOf() tells nobody what to change. Its first caller outside the JDK does. */
static const char *own_frame(const struct allocation *site)
{
	static const char *const jdk_packages[] = { "java.", "javax.", "jdk.", "sun.", "com.sun." };

	for (size_t i = 0; i < site->stack.count; i++) {
		bool is_own = *site->stack.items[i] != '[';

		for (size_t j = 0; j < G_N_ELEMENTS(jdk_packages); j++)
			is_own &= !g_str_has_prefix(site->stack.items[i], jdk_packages[j]);
		if (is_own)
			return site->stack.items[i];
	}
	return site->stack.count && **site->stack.items != '[' ? *site->stack.items : NULL;
}

bool name_top_site(const struct subject *subject, struct draft *draft, uint64_t least_object_bytes)
{
	const allocation_list_t *all = &subject->summary->allocations.sites;
	g_autoptr(allocation_table_t) table = allocation_table_new(BY_SITE);
	g_autoptr(record_t) keeper = record_new(RECORD_SUMMARY);

	for (size_t i = 0; i < all->count; i++) {
		struct allocation site = all->items[i];
		const char *frame = own_frame(&site);

		site.stack.items = &frame;
		site.stack.count = frame != NULL;
		if (site.largest_bytes.value >= least_object_bytes)
			allocation_table_add(table, &site, ALL_FRAMES);
	}

	allocation_list_t sites = allocation_table_rows(table, keeper);
	const struct allocation *top = sites.items;

	if (!sites.count)
		return false;
	sentence(draft->remedy, "The top site%s is %s%s%s, with %s of all bytes allocated.",
		 least_object_bytes ? " of such objects" : "", top->class,
		 top->stack.count ? " at " : "", top->stack.count ? *top->stack.items : "",
		 PERCENT(ratio(top->bytes.value, allocations_total(all).bytes.value)));
	return true;
}

void advise_on_allocations(const struct subject *subject, struct draft *draft,
			   uint64_t least_object_bytes)
{
	/* Then --alloc was given, and has nothing to show. */
	bool was_tried = subject->summary->allocations.unsampled_bytes.known;

	for (size_t i = 0; i < subject->about->unavailable.count; i++)
		was_tried |=
			!g_strcmp0(subject->about->unavailable.items[i].feature, ALLOC_FEATURE);
	if (!name_top_site(subject, draft, least_object_bytes) && !was_tried &&
	    subject->profile->family == FAMILY_HOTSPOT)
		sentence(draft->remedy,
			 "To see who allocates: gctrace -p %" PRIu64 " --alloc -d 30s",
			 subject->pid);
}
