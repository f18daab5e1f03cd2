/*
 * A small heap of G1's kind in the test's own memory, with its classes and one thread, for what a
 * real JVM does only by chance. The walker reads it as it would any process. The fuzzer uses it
 * too.
 */
#ifndef GCTRACE_TESTS_FAKE_HEAP_H
#define GCTRACE_TESTS_FAKE_HEAP_H

#include "runtime/hotspot/heap/layout.h"

#define FAKE_REGIONS 6
#define FAKE_REGION_BYTES 1024
/* Every object has this size, so that one kind can take the place of another. */
#define FAKE_OBJECT_BYTES 32
#define FAKE_OBJECTS (FAKE_REGION_BYTES / FAKE_OBJECT_BYTES)

enum fake_class {
	CLASS_A = 1,
	CLASS_B,
	CLASS_BYTES,
	CLASS_MIRROR,
	CLASS_CHUNK,
	CLASS_UNLOADED, /* still in memory, and on no loader's list */
	FAKE_CLASSES
};

enum fake_tag {
	TAG_FREE = 0,
	TAG_EDEN = 2,
	TAG_STARTS_HUMONGOUS = 4,
	TAG_OLD = 8,
};

enum fake_headers {
	HEADERS_COMPRESSED,
	HEADERS_COMPACT,
	HEADERS_PLAIN,
	HEADER_KINDS
};

struct fake_heap {
	uint32_t in_pause, collections, full_collections, safepoint_counter;
	uint64_t table[FAKE_REGIONS];
	struct {
		uint64_t bottom, top, tag, version, marked_limit, parsable_bottom;
	} regions[FAKE_REGIONS];
	uint64_t bitmap, bits_at, other_bits_at;
	uint64_t bits[FAKE_REGIONS * FAKE_REGION_BYTES / WORD_BYTES / 64 + 1];
	uint64_t threads;
	struct {
		uint64_t start, top, end, next;
	} thread;
	uint64_t loaders, vtable;
	struct {
		uint64_t next, classes;
	} loader;
	struct fake_klass {
		uint64_t vtable, helper, name, next, loader;
		uint16_t length;
		char text[30];
	} classes[FAKE_CLASSES];
	uint8_t memory[FAKE_REGIONS][FAKE_REGION_BYTES];
};

extern struct fake_heap fake;

/* Empties it, and returns its layout, which lasts until the next call. */
struct heap_layout *fake_heap_reset(enum fake_headers headers);
/* Makes a region one that is full of objects of a class, and returns its address. */
uint64_t fake_fill(unsigned int region, enum fake_tag tag, enum fake_class class);
void fake_put(unsigned int region, unsigned int object, enum fake_class class);

#endif
