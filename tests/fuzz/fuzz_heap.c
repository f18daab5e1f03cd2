/*
 * The heap walker. The input flips bits in a sound heap, with its regions, classes and thread, so
 * it does not depend on where that lies. Its first word chooses the kind of walk.
 */
#include "../unit/fake_heap.h"
#include "model/heap_growth.h"
#include "output/format.h"
#include "runtime/hotspot/heap/walk.h"
#include "support.h"

struct damage {
	const uint8_t *bits;
	size_t size;
	unsigned int pieces_before; /* so that the heap also changes under the walker */
};

static void apply(const struct damage *damage)
{
	for (size_t i = 0; i < MIN(damage->size, sizeof(fake)); i++)
		((uint8_t *)&fake)[i] ^= damage->bits[i];
}

static bool damage_in_time(uint64_t done_bytes G_GNUC_UNUSED, uint64_t total_bytes G_GNUC_UNUSED,
			   void *context)
{
	struct damage *damage = context;

	if (damage->pieces_before && !--damage->pieces_before)
		apply(damage);
	return true;
}

static struct heap_layout *sound_heap(const uint8_t *choices)
{
	struct heap_layout *layout = fake_heap_reset(choices[0] % HEADER_KINDS);

	layout->inexact_because = choices[1] % 4 > 1 ? "it is fuzzed" : NULL;
	layout->is_concurrent = choices[1] % 4 == 3;
	for (unsigned int region = 0; region < FAKE_REGIONS; region++) {
		fake_fill(region, region ? TAG_OLD : TAG_EDEN, CLASS_A);
		for (unsigned int i = 0; i < FAKE_OBJECTS; i++)
			fake_put(region, i, CLASS_A + i % (CLASS_UNLOADED - CLASS_A));
	}
	fake.regions[1].tag = TAG_STARTS_HUMONGOUS;
	fake.regions[2].marked_limit = fake.regions[2].top;
	memset(fake.bits, 0x11, sizeof(fake.bits));
	fake.thread.start = fake.regions[0].bottom;
	fake.thread.top = fake.thread.start + 4UL * FAKE_OBJECT_BYTES;
	fake.thread.end = fake.thread.top + 4UL * FAKE_OBJECT_BYTES;
	return layout;
}

static void check(struct record *record)
{
	const struct class_histogram *heap = &record->heap;
	g_autoptr(GString) out = g_string_new(NULL);

	heap_keep_top(record, SIZE_MAX);
	g_assert(heap->bytes.value <= heap->walked_bytes.value);
	/* A walk of more than is there would leave less than nothing skipped. */
	for (size_t i = 0; i < heap->spaces.count; i++)
		g_assert(heap->spaces.items[i].skipped_bytes.value <=
			 FAKE_REGIONS * sizeof(fake.memory));
	g_assert(heap->estimate || !heap->skipped_bytes.value);
	for (size_t i = 0; i < format_count; i++)
		formats[i].record(&(struct style){ 0 }, record, out);
	g_assert(g_utf8_validate(out->str, -1, NULL) && !strchr(out->str, '\033'));
	count_accepted();
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size G_GNUC_UNUSED,
			       unsigned int seed)
{
	/* The choices are one word in a thousand, and deserve more than that share. */
	mutate_a_word(data, seed % 16 ? size : MIN(size, WORD_BYTES), seed / 16);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < WORD_BYTES)
		return 0;

	const struct heap_layout *layout = sound_heap(data);
	struct damage damage = { data + WORD_BYTES, size - WORD_BYTES, data[2] % FAKE_REGIONS };

	if (!damage.pieces_before)
		apply(&damage);

	g_autoptr(record_t) record =
		heap_walk(layout, &(struct walk_options){ 0, damage_in_time, &damage }, NULL);

	if (record)
		check(record);
	return 0;
}
