#include "runtime/hotspot/heap/scan.h"

/* A piece is small after a large object, whose contents need not be read, and then grows. */
#define LEAST_PIECE_BYTES 2048
#define PIECE_BYTES (256 << 10)
#define COMPACT_CLASS_SHIFT 42
/* So many headers in a row are no accident of some array's contents. */
#define CONVINCING_OBJECTS 16
#define WORD_BITS 64

struct scan {
	const struct heap_layout *layout;
	struct classes *classes;
	unsigned int alignment_shift;

	uint64_t bottom;
	uint64_t marked_limit;
	GArray *marks; /* uint64_t, with a bit for each place from `bottom` to that */

	uint64_t piece_at;
	size_t piece_bytes;
	uint8_t piece[PIECE_BYTES + HEADER_BYTES];
};

struct scan *scan_new(const struct heap_layout *layout, struct classes *classes)
{
	struct scan *scan = g_new0(struct scan, 1);

	scan->layout = layout;
	scan->classes = classes;
	scan->marks = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	return scan;
}

void scan_free(struct scan *scan)
{
	g_array_unref(scan->marks);
	g_free(scan);
}

void scan_enter(struct scan *scan, const struct region *region, const struct region_marks *marks)
{
	const struct heap_layout *layout = scan->layout;
	unsigned int shift = region->alignment_shift;

	scan->alignment_shift = shift;
	scan->bottom = region->bottom;
	scan->marked_limit = MIN(marks->limit, region->bottom + layout->region_bytes);
	if (scan->marked_limit <= region->bottom)
		return;
	g_array_set_size(scan->marks,
			 (guint)(((scan->marked_limit - region->bottom) >> shift) / WORD_BITS + 1));
	resident_read(layout->memory,
		      marks->bits_at + ((region->bottom - layout->start) >> shift) / CHAR_BIT,
		      scan->marks->data, scan->marks->len * sizeof(uint64_t));
}

static void read_heap(const struct heap_layout *layout, uint64_t address, void *out, size_t size)
{
	resident_read_any(layout->memory, layout->views, layout->view_count, address, out, size);
}

void scan_read(struct scan *scan, const struct cursor *cursor, bool again)
{
	if (!again) {
		bool is_near = cursor->at - scan->piece_at < 2 * scan->piece_bytes;
		size_t bytes = is_near ? 4 * scan->piece_bytes : 0;

		scan->piece_at = cursor->at;
		scan->piece_bytes = MIN(CLAMP(bytes, LEAST_PIECE_BYTES, PIECE_BYTES),
					cursor->starts_end - cursor->at);
	}
	read_heap(scan->layout, scan->piece_at, scan->piece, scan->piece_bytes + HEADER_BYTES);
}

static inline uint64_t class_address(const struct object_format *format, const uint8_t *header)
{
	if (!format->is_compressed)
		return number_in(header, WORD_BYTES, WORD_BYTES);

	uint64_t narrow = format->is_compact
				  ? number_in(header, 0, WORD_BYTES) >> COMPACT_CLASS_SHIFT
				  : number_in(header, WORD_BYTES, sizeof(uint32_t));

	return narrow ? format->class_base + (narrow << format->class_shift) : 0;
}

/* 0 if the header makes no sense. */
static inline uint64_t object_bytes(const struct object_format *format, const struct class *class,
				    const uint8_t *header)
{
	uint64_t count;

	if (class->shape == SHAPE_INSTANCE)
		return class->fixed_bytes;
	if (class->shape == SHAPE_ARRAY) {
		count = number_in(header, format->length_offset, sizeof(int32_t));
		return count <= INT32_MAX ? class->fixed_bytes + (count << class->element_shift)
					  : 0;
	}
	if (class->shape == SHAPE_MIRROR) {
		count = number_in(header, format->mirror_words_offset, sizeof(int32_t));
		return count * WORD_BYTES >= class->fixed_bytes ? count * WORD_BYTES : 0;
	}
	count = number_in(header, format->chunk_words_offset, sizeof(int32_t));
	count += (count * format->chunk_bits_a_word + WORD_BITS - 1) / WORD_BITS;
	return class->fixed_bytes + count * WORD_BYTES;
}

/* The object at `at` and its size, if there is one that ends in time; else NULL. */
static inline struct class *object_at(const struct scan *scan, const struct object_format *format,
				      const uint8_t *header, uint64_t room, uint64_t *bytes)
{
	struct class *class = classes_find(scan->classes, class_address(format, header));

	*bytes = class ? object_bytes(format, class, header) : 0;
	return *bytes && align_up(*bytes, scan->alignment_shift) <= room ? class : NULL;
}

static uint64_t next_marked(const struct scan *scan, uint64_t address)
{
	const uint64_t *words = (const uint64_t *)scan->marks->data;
	uint64_t bit = (address - scan->bottom) >> scan->alignment_shift, index = bit / WORD_BITS;
	uint64_t word = words[index] & UINT64_MAX << bit % WORD_BITS;

	while (!word && ++index < scan->marks->len)
		word = words[index];
	if (!word)
		return scan->marked_limit;
	bit = index * WORD_BITS + (uint64_t)__builtin_ctzll(word);
	return CLAMP(scan->bottom + (bit << scan->alignment_shift), address, scan->marked_limit);
}

struct scanned scan_count(struct scan *scan, struct cursor *cursor)
{
	/* Copies, which the compiler can keep in registers. */
	const struct object_format format = scan->layout->format;
	uint64_t at = cursor->at,
		 until = MIN(scan->piece_at + scan->piece_bytes, cursor->starts_end);
	struct scanned scanned = { .last_at = at };

	while (at < until) {
		uint64_t bytes;

		if (at < scan->marked_limit) {
			at = MIN(next_marked(scan, at), cursor->end);
			if (at >= until)
				break;
		}

		struct class *class = object_at(scan, &format, scan->piece + (at - scan->piece_at),
						cursor->end - at, &bytes);

		if (!class) {
			scanned.is_broken = true;
			break;
		}
		classes_count(scan->classes, class, align_up(bytes, format.alignment_shift));
		scanned.checksum = scanned.checksum * 31 + (class->address ^ at);
		scanned.last_at = at;
		at += align_up(bytes, scan->alignment_shift);
	}
	cursor->at = at;
	return scanned;
}

static bool begins_a_row(const struct scan *scan, uint64_t at, uint64_t end)
{
	for (int objects = 0; objects < CONVINCING_OBJECTS && at < end; objects++) {
		uint8_t far[HEADER_BYTES];
		bool is_in_piece = at - scan->piece_at < scan->piece_bytes;
		uint64_t bytes;

		if (!is_in_piece)
			read_heap(scan->layout, at, far, sizeof(far));
		if (!object_at(scan, &scan->layout->format,
			       is_in_piece ? scan->piece + (at - scan->piece_at) : far, end - at,
			       &bytes))
			return false;
		at += align_up(bytes, scan->alignment_shift);
	}
	return true;
}

bool scan_find_objects(struct scan *scan, struct cursor *cursor)
{
	uint64_t until = MIN(scan->piece_at + scan->piece_bytes, cursor->starts_end);

	for (; cursor->at < until; cursor->at += UINT64_C(1) << scan->alignment_shift) {
		const uint8_t *header = scan->piece + (cursor->at - scan->piece_at);

		/* Only a known class: asking the JVM at every word would take too long. */
		if (classes_known(scan->classes, class_address(&scan->layout->format, header)) &&
		    begins_a_row(scan, cursor->at, cursor->end))
			return true;
	}
	return false;
}
