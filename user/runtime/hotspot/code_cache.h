/* A JVM's generated code: what an address belongs to, and which methods were running there. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_CODE_CACHE_H
#define GCTRACE_RUNTIME_HOTSPOT_CODE_CACHE_H

#include "runtime/hotspot/method.h"

#define MAX_CODE_HEAPS 8

/* How the parts of a compiled method are found. */
enum blob_style {
	BLOB_OFFSETS,  /* all are offsets from its start */
	BLOB_POINTERS, /* its code and scopes have pointers */
	BLOB_SPLIT,    /* its debug data is outside the code cache */
};

struct code_heap {
	uint64_t start;
	uint64_t end;
	uint64_t segment_map;
	uint64_t segment_shift;
};

struct code_cache {
	enum blob_style style;
	struct code_heap heaps[MAX_CODE_HEAPS];
	size_t heap_count;
	uint64_t block_header_bytes, block_used;
	uint64_t place_bytes, place_pc, place_scope; /* a PcDesc */
	/* Offsets in a blob. */
	uint64_t name, frame_words, method, code, stubs, original_pc;
	uint64_t places, places_end, scopes, metadata, immutable_data, mutable_data;
};

/* A method and the bytecode that it is at. */
struct scope {
	uint64_t method;
	int64_t bci;
};

bool code_cache_find(const struct jvm *jvm, enum blob_style style, struct code_cache *cache,
		     struct error *err);

/* The blob of code that holds `pc`, or 0. */
uint64_t code_blob_at(struct peek *peek, const struct code_cache *cache, uint64_t pc);
/* The Java method that a blob was compiled from, or 0 for one of the JVM's stubs. */
uint64_t code_blob_method(struct peek *peek, const struct code_cache *cache, uint64_t blob);
/*
 * Appends the scopes of the call that returns to `pc`, innermost first: those inlined, then the
 * blob's own method. False if the blob has no such call.
 */
bool code_blob_scopes(struct peek *peek, const struct code_cache *cache,
		      const struct method_layout *methods, uint64_t blob, uint64_t pc,
		      GArray *scopes);

#endif
