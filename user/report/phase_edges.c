#include "report/phase_edges.h"

static bool lies_in(const struct timed_phase *phase, struct maybe length_ns)
{
	return length_ns.known && phase->offset_ns.known && phase->duration_ns.known &&
	       phase->offset_ns.value <= length_ns.value &&
	       phase->duration_ns.value <= length_ns.value - phase->offset_ns.value;
}

static uint64_t end_ns_of(const struct timed_phase *phase)
{
	return phase->offset_ns.value + phase->duration_ns.value;
}

/* The level decides where one of no length belongs, if it is at the other's end. */
static bool is_part_of(const struct timed_phase *part, const struct timed_phase *whole)
{
	return part->level.value > whole->level.value &&
	       part->offset_ns.value >= whole->offset_ns.value &&
	       end_ns_of(part) <= end_ns_of(whole);
}

/* Ends the `open` phases, innermost first, until `depth` are left. */
static void end_down_to(GArray *edges, GPtrArray *open, guint depth)
{
	while (open->len > depth) {
		const struct timed_phase *phase = g_ptr_array_steal_index(open, open->len - 1);
		struct phase_edge end = { phase, true, end_ns_of(phase) };

		g_array_append_val(edges, end);
	}
}

GArray *phase_edges(const struct collection *collection)
{
	GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct phase_edge));
	g_autoptr(GPtrArray) open = g_ptr_array_new();

	for (size_t i = 0; i < collection->phases.count; i++) {
		const struct timed_phase *phase = &collection->phases.items[i];
		struct phase_edge begin = { phase, false, phase->offset_ns.value };
		guint depth = open->len;

		if (!lies_in(phase, collection->duration_ns))
			continue;
		while (depth && !is_part_of(phase, open->pdata[depth - 1]))
			depth--;
		if (depth < open->len && end_ns_of(open->pdata[depth]) > begin.offset_ns)
			continue;
		end_down_to(edges, open, depth);
		g_array_append_val(edges, begin);
		g_ptr_array_add(open, (gpointer)phase);
	}
	end_down_to(edges, open, 0);
	return edges;
}
