#include "runtime/hotspot/heap/tlabs.h"

#define MAX_THREADS 262144

static uint64_t word_at(const struct heap_layout *layout, uint64_t address)
{
	return process_read_number(layout->process, address, WORD_BYTES);
}

static void add_gap(const struct heap_layout *layout, uint64_t thread, GArray *gaps)
{
	const struct tlab_layout *at = &layout->tlabs;
	uint64_t last = MAX(MAX(at->start, at->top), at->end);
	uint8_t tlab[DESCRIPTOR_BYTES];

	/* In one read, so that the three are of one TLAB. */
	if (last > sizeof(tlab) - WORD_BYTES ||
	    !process_read(layout->process, thread + at->tlab, tlab, last + WORD_BYTES))
		return;

	uint64_t start = number_in(tlab, at->start, WORD_BYTES) & layout->address_mask;
	struct gap gap = {
		number_in(tlab, at->top, WORD_BYTES) & layout->address_mask,
		(number_in(tlab, at->end, WORD_BYTES) & layout->address_mask) + at->reserve_bytes,
	};

	if (number_in(tlab, at->start, WORD_BYTES) && start <= gap.start && gap.start < gap.end)
		g_array_append_val(gaps, gap);
}

static int address_order(const void *first, const void *second)
{
	const struct gap *a = first, *b = second;

	return (a->end > b->end) - (a->end < b->end);
}

void tlabs_read(const struct heap_layout *layout, GArray *gaps)
{
	const struct tlab_layout *at = &layout->tlabs;
	uint64_t list = word_at(layout, at->list_at);

	g_array_set_size(gaps, 0);
	if (at->is_linked) {
		for (uint64_t thread = list, i = 0; thread && i < MAX_THREADS;
		     thread = word_at(layout, thread + at->next), i++)
			add_gap(layout, thread, gaps);
	} else {
		size_t count = MIN((uint32_t)word_at(layout, list + at->length), MAX_THREADS);
		g_autofree uint64_t *threads = g_new(uint64_t, count);

		/* At once, since the JVM frees the list when a thread comes or goes. */
		resident_read(layout->memory, word_at(layout, list + at->threads), threads,
			      count * WORD_BYTES);
		for (size_t i = 0; i < count; i++)
			add_gap(layout, threads[i], gaps);
	}
	g_array_sort(gaps, address_order);
}

struct gap tlabs_next_gap(const GArray *gaps, uint64_t address, uint64_t top)
{
	const struct gap *all = (const struct gap *)gaps->data;
	size_t low = 0;

	for (size_t high = gaps->len; low < high;) {
		size_t middle = (low + high) / 2;

		if (all[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == gaps->len || all[low].end > top)
		return (struct gap){ top, top };
	return (struct gap){ MAX(all[low].start, address), all[low].end };
}
