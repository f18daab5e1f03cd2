/*
 * What it takes to walk one JVM's heap from outside: where its regions, objects, classes and
 * threads keep what they say of themselves. All of it came from the JVM, and is untrusted.
 */
#ifndef GCTRACE_RUNTIME_HOTSPOT_HEAP_LAYOUT_H
#define GCTRACE_RUNTIME_HOTSPOT_HEAP_LAYOUT_H

#include "process/resident.h"
#include "runtime/hotspot/jvm.h"

#include <string.h>

#define WORD_BYTES 8
#define FILLER_CLASS "jdk.internal.vm.FillerElement[]"
/* Every field that tells an object's size lies within this many bytes of its start. */
#define HEADER_BYTES 256
/* The same for the fields of a region's descriptor. */
#define DESCRIPTOR_BYTES 512

/* In the order that they are read in: those that any collection changes come first. */
enum space {
	SPACE_HUMONGOUS,
	SPACE_SURVIVOR,
	SPACE_EDEN,
	SPACE_OLD,
	SPACE_UNDIVIDED, /* of a collector without generations */
	SPACE_COUNT
};

/* A stretch of the heap with objects from its bottom to its top: a space, a region or a page. */
struct region {
	uint64_t bottom;
	uint64_t top;
	uint32_t index;	  /* for region_read() */
	uint32_t version; /* another value may mean other objects */
	uint8_t space;
	uint8_t alignment_shift;
	bool continues; /* the humongous object of the region before it */
	bool is_lost;	/* its objects have been moved, or are being */
};

/* Under G1, a dead object's class may be gone, and then nothing tells its size. */
struct region_marks {
	uint64_t limit;	   /* up to JDK 17: below this, only marked objects are there, */
	uint64_t bits_at;  /* by the bitmap whose first bit is for the heap's start */
	bool is_scrubbing; /* since: its dead objects are still to be overwritten with fillers */
};

struct object_format {
	bool is_compact;    /* the class is in the mark word */
	bool is_compressed; /* the class is 32 bits or fewer, from `class_base` */
	uint64_t class_base;
	unsigned int class_shift;
	unsigned int length_offset; /* of an array */
	unsigned int alignment_shift;
	unsigned int mirror_words_offset; /* in a java.lang.Class */
	unsigned int chunk_words_offset;  /* in a StackChunk, */
	unsigned int chunk_bits_a_word;	  /* and what its bitmap has for each of those words */
	const char *filler_class;
};

struct class_layout {
	uint64_t layout_helper, name, symbol_length, symbol_body;
	uint64_t code_start, code_bytes; /* of libjvm, where a Klass's virtual functions are */
	/* The lists of loaded classes. `loaders_at` is 0 where the JVM does not describe them. */
	uint64_t loaders_at, next_loader, first_class, next_class, loader;
};

struct tlab_layout {
	uint64_t list_at;
	bool is_linked; /* by `next`; or else a ThreadsList */
	uint64_t next, length, threads;
	uint64_t tlab, start, top, end;
	uint64_t reserve_bytes; /* beyond `end` */
};

/* The addresses of what changes with each pause. */
struct activity_layout {
	uint64_t in_pause_at;
	uint64_t collections_at; /* the count of full ones follows */
	uint64_t safepoints_at;	 /* 0 without symbols */
};

/* Offsets in a region's descriptor. A collector uses some of them. */
struct region_fields {
	uint64_t bottom, top, kind, version, marked_limit, parsable_bottom, users;
};

#define MAX_VIEWS 3
#define MAX_SPACES 4

struct heap_layout {
	struct process *process; /* from process_for_many_reads(), for what is surely touched */
	struct resident *memory;
	struct object_format format;
	struct class_layout classes;
	struct tlab_layout tlabs;
	struct activity_layout activity;
	uint64_t max_bytes;

	/* An address in the heap, less what the mask takes off, is mapped at each of the views. */
	uint64_t address_mask;
	uint64_t views[MAX_VIEWS];
	size_t view_count;

	/* The rest is from the collector's own function. */

	/* Why no walk of this heap is exact, or NULL. */
	const char *inexact_because;
	bool is_concurrent;	/* it moves objects while the program runs */
	bool moves_old_regions; /* in collections that are not full ones */

	uint64_t region_count;
	uint64_t table_at; /* of pointers to the regions' descriptors; if 0, they are in `spaces` */
	uint64_t spaces[MAX_SPACES];
	struct region_fields fields;
	uint64_t start;	       /* of the first region, */
	uint64_t region_bytes; /* and the size of each, if they have one size */
	/* Fills in a region from its descriptor. False if it holds no objects. */
	bool (*describe)(const struct heap_layout *layout, const uint8_t *descriptor,
			 struct region *region, struct region_marks *marks);

	uint64_t bitmap_at, bitmap_bits; /* G1: a pointer to its bitmap, and an offset in that */
	unsigned int medium_alignment_shift; /* ZGC */
};

static inline uint64_t align_up(uint64_t bytes, unsigned int shift)
{
	uint64_t mask = (UINT64_C(1) << shift) - 1;

	return (bytes + mask) & ~mask;
}

/* An unsigned number of `size` bytes in a copy of the JVM's memory. */
static inline uint64_t number_in(const uint8_t *copy, uint64_t offset, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, copy + offset, size);
	return value;
}

#endif
