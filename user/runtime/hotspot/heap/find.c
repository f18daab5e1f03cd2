#include "runtime/hotspot/heap/find.h"

#include "runtime/hotspot/heap/collectors.h"
#include "runtime/hotspot/objects.h"

#define FIRST_JDK_WITH_FILLER_CLASS 19
#define MAX_ALIGNMENT 256
#define MAX_CLASS_SHIFT 16
#define MAX_RESERVE_WORDS 4096

static uint32_t int_at(const struct jvm *jvm, uint64_t address)
{
	return (uint32_t)process_read_number(jvm->process, address, sizeof(uint32_t));
}

#define CLASS_POINTERS(member)                                                                     \
	"Universe::_narrow_klass." member, "CompressedKlassPointers::_narrow_klass." member,       \
		"CompressedKlassPointers::" member

static bool find_format(const struct jvm *jvm, const struct symbols *symbols,
			struct object_format *format, struct error *err)
{
	const struct vmstructs *structs = jvm->structs;
	uint64_t alignment;

	format->is_compact = vmstructs_flag_is(structs, "UseCompactObjectHeaders", true);
	format->is_compressed = !vmstructs_flag_is(structs, "UseCompressedClassPointers", false);
	format->class_base = FOLLOW(jvm, 0, CLASS_POINTERS("_base"));
	format->class_shift = int_at(jvm, FIELD(jvm, 0, CLASS_POINTERS("_shift")));
	format->length_offset = format->is_compact ? 8 : format->is_compressed ? 12 : 16;
	format->mirror_words_offset =
		int_at(jvm, FIELD(jvm, 0, "java_lang_Class::_oop_size_offset"));
	/* It is the first int: in the gap after the header if there is one, else after a word. */
	format->chunk_words_offset =
		int_at(jvm,
		       symbols_address(symbols, "_ZN26jdk_internal_vm_StackChunk12_size_offsetE"))
			?: format->length_offset +
				   (format->length_offset % WORD_BYTES ? 0 : WORD_BYTES);
	format->chunk_bits_a_word = vmstructs_flag_is(structs, "UseCompressedOops", true) ? 2 : 1;
	format->filler_class = jvm->jdk >= FIRST_JDK_WITH_FILLER_CLASS ? FILLER_CLASS : "int[]";
	if (!format->is_compressed)
		format->class_shift = 0;
	if (!vmstructs_flag(structs, "ObjectAlignmentInBytes", &alignment) ||
	    alignment < WORD_BYTES || alignment > MAX_ALIGNMENT || alignment & (alignment - 1) ||
	    format->class_shift > MAX_CLASS_SHIFT || !format->mirror_words_offset ||
	    MAX(format->mirror_words_offset, format->chunk_words_offset) >
		    HEADER_BYTES - sizeof(uint32_t))
		return fail(err, "this JVM's objects are not laid out as expected");
	format->alignment_shift = (unsigned int)__builtin_ctzll(alignment);
	return true;
}

static bool find_classes(const struct jvm *jvm, struct class_layout *classes, struct error *err)
{
	const struct wanted_field fields[] = {
		{ "Klass::_layout_helper", &classes->layout_helper },
		{ "Klass::_name", &classes->name },
		{ "Symbol::_length", &classes->symbol_length },
		{ "Symbol::_body", &classes->symbol_body },
		{ 0 },
	};
	/* The head comes last, so that it is set only if all are there. */
	const struct wanted_field lists[] = {
		{ "ClassLoaderData::_next", &classes->next_loader },
		{ "ClassLoaderData::_klasses", &classes->first_class },
		{ "Klass::_next_link", &classes->next_class },
		{ "Klass::_class_loader_data", &classes->loader },
		{ "ClassLoaderDataGraph::_head", &classes->loaders_at },
		{ 0 },
	};

	vmstructs_fields(jvm->structs, lists, NULL);
	if (!image_section(jvm->image, ".text", &classes->code_start, &classes->code_bytes))
		return fail(err, "%s has no .text section", image_name(jvm->image));
	return vmstructs_fields(jvm->structs, fields, err);
}

/* A TLAB keeps room at its end for the filler that retires it, and for C2's prefetches. */
static uint64_t reserve_words(const struct jvm *jvm, const struct object_format *format)
{
	uint64_t for_filler_at = FIELD(jvm, 0, "CollectedHeap::_lab_alignment_reserve");
	uint64_t for_prefetches = int_at(
		jvm, FIELD(jvm, 0, "ThreadLocalAllocBuffer::_reserve_for_allocation_prefetch",
			   "Abstract_VM_Version::_reserve_for_allocation_prefetch"));
	uint64_t for_filler = format->is_compressed ? 2 : 3; /* the header of an int[] */

	if (for_filler_at)
		for_filler = int_at(jvm, for_filler_at);
	else if (jvm->jdk >= FIRST_JDK_WITH_FILLER_CLASS)
		for_filler = (1U << format->alignment_shift) > WORD_BYTES ? 0 : 2;
	return MIN(MAX(for_filler, for_prefetches), MAX_RESERVE_WORDS);
}

static bool find_tlabs(const struct jvm *jvm, struct heap_layout *layout, struct error *err)
{
	struct tlab_layout *tlabs = &layout->tlabs;
	uint64_t desired_size;
	const struct wanted_field fields[] = {
		{ "Thread::_tlab", &tlabs->tlab },
		{ "ThreadLocalAllocBuffer::_start", &tlabs->start },
		{ "ThreadLocalAllocBuffer::_top", &tlabs->top },
		{ "ThreadLocalAllocBuffer::_desired_size", &desired_size },
		{ 0 },
	};
	const struct wanted_field linked[] = {
		{ "Threads::_thread_list", &tlabs->list_at },
		{ "JavaThread::_next", &tlabs->next },
		{ 0 },
	};
	const struct wanted_field listed[] = {
		{ "ThreadsSMRSupport::_java_thread_list", &tlabs->list_at },
		{ "ThreadsList::_length", &tlabs->length },
		{ "ThreadsList::_threads", &tlabs->threads },
		{ 0 },
	};

	tlabs->is_linked = vmstructs_fields(jvm->structs, linked, NULL);
	if (!vmstructs_fields(jvm->structs, fields, err) ||
	    !(tlabs->is_linked || vmstructs_fields(jvm->structs, listed, err)))
		return false;
	/* Since JDK 11 an agent that samples may lower `_end`. The true one comes after it. */
	tlabs->end = desired_size - WORD_BYTES;
	tlabs->reserve_bytes = align_up(reserve_words(jvm, &layout->format) * WORD_BYTES,
					layout->format.alignment_shift);
	return true;
}

static bool find_activity(const struct jvm *jvm, const struct symbols *symbols,
			  struct activity_layout *activity, struct error *err)
{
	uint64_t heap = object_heap(jvm);

	activity->in_pause_at = FIELD(jvm, heap, "CollectedHeap::_is_stw_gc_active",
				      "CollectedHeap::_is_gc_active");
	activity->collections_at = FIELD(jvm, heap, "CollectedHeap::_total_collections");
	activity->safepoints_at =
		symbols_address(symbols, "_ZN20SafepointSynchronize18_safepoint_counterE");
	return (heap && activity->in_pause_at && activity->collections_at) ||
	       fail(err, "this JVM's VMStructs do not tell when it collects");
}

static bool find_regions(const struct jvm *jvm, struct heap_layout *layout, struct error *err)
{
	static bool (*const finders[])(const struct jvm *jvm, struct heap_layout *layout) = {
		[COLLECTOR_SERIAL] = serial_spaces_find,
		[COLLECTOR_PARALLEL] = parallel_spaces_find,
		[COLLECTOR_G1] = g1_regions_find,
		[COLLECTOR_SHENANDOAH] = shenandoah_regions_find,
		[COLLECTOR_Z] = z_pages_find,
	};

	if (!finders[jvm->collector])
		return fail(err,
			    "only the heaps of G1, Parallel, Serial, Shenandoah and ZGC can be "
			    "read; `jcmd %d GC.class_histogram` works, but stops the JVM",
			    process_pid(jvm->process));
	return finders[jvm->collector](jvm, layout) ||
	       fail(err, "this JVM's heap is not laid out as expected");
}

struct heap_layout *heap_layout_find(const struct jvm *jvm, const struct symbols *symbols,
				     struct error *err)
{
	struct heap_layout *layout = g_new0(struct heap_layout, 1);

	layout->process = process_for_many_reads(jvm->process);
	layout->memory = resident_open(jvm->process, err);
	layout->address_mask = UINT64_MAX;
	layout->view_count = 1;
	vmstructs_flag(jvm->structs, "MaxHeapSize", &layout->max_bytes);
	if (layout->memory && find_format(jvm, symbols, &layout->format, err) &&
	    find_regions(jvm, layout, err) && find_classes(jvm, &layout->classes, err) &&
	    find_tlabs(jvm, layout, err) && find_activity(jvm, symbols, &layout->activity, err))
		return layout;
	heap_layout_free(layout);
	return NULL;
}

void heap_layout_free(struct heap_layout *layout)
{
	resident_close(layout->memory);
	process_unref(layout->process);
	g_free(layout);
}
