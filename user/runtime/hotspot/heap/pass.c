#include "runtime/hotspot/heap/pass.h"

#include "runtime/hotspot/heap/regions.h"
#include "runtime/hotspot/heap/tlabs.h"

struct pass *pass_new(const struct heap_layout *layout, const struct walk_options *options)
{
	struct pass *pass = g_new0(struct pass, 1);

	pass->layout = layout;
	pass->options = options;
	pass->classes = classes_new(layout);
	pass->scan = scan_new(layout, pass->classes);
	pass->gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
	return pass;
}

void pass_free(struct pass *pass)
{
	scan_free(pass->scan);
	classes_free(pass->classes);
	g_clear_pointer(&pass->regions, g_array_unref);
	g_array_unref(pass->gaps);
	g_free(pass);
}

bool pass_begin(struct pass *pass, struct activity first)
{
	pass->first = first;
	pass->regions = regions_list(pass->layout, pass->used_bytes);
	/* After the tops: a TLAB that is taken in between lies above them. */
	tlabs_read(pass->layout, pass->gaps);
	for (guint i = 0; i < pass->regions->len; i++) {
		const struct region *region = &g_array_index(pass->regions, struct region, i);

		pass->used_bytes[region->space] += region->top - region->bottom;
	}
	return activity_is_quiet(first, activity_read(pass->layout));
}

struct cursor pass_cursor(const struct pass *pass, const struct region *region)
{
	struct cursor cursor = { region->bottom, region->top, region->top };

	/* The JVM's own histogram leaves out the filler after such an object's first region. */
	if (region->space == SPACE_HUMONGOUS)
		cursor.starts_end = MIN(region->top, region->bottom + pass->layout->region_bytes);
	return cursor;
}

void pass_add_gap(struct pass *pass, enum space space, uint64_t bytes)
{
	pass->unused_tlabs += bytes > 0;
	pass->unused_tlab_bytes[space] += bytes;
	pass->walked_bytes[space] += bytes;
}

bool pass_goes_on(struct pass *pass, uint64_t bytes_in_region)
{
	uint64_t total_bytes = 0;

	for (enum space space = 0; space < SPACE_COUNT; space++)
		total_bytes += pass->used_bytes[space];
	if (!pass->options->progress(pass->passed_bytes + bytes_in_region, total_bytes,
				     pass->options->context))
		pass->is_cancelled = true;
	return !pass->is_cancelled;
}
