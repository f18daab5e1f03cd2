#include "runtime/hotspot/samples.h"

#include "model/frames.h"
#include "runtime/hotspot/method.h"
#include "runtime/hotspot/unwind.h"

/* clang-format off */
#define TLAB_PROBES(new_tlab, outside, class, word, thread) PROBES( \
	{ "hotspot_new_tlab", SYMBOL("_ZN11AllocTracer" new_tlab class word "mm" thread) }, \
	{ "hotspot_outside_tlab", SYMBOL("_ZN11AllocTracer" outside class word "m" thread) })
#define SINCE_JDK_11(word, thread) \
	TLAB_PROBES("27send_allocation_in_new_tlabE", "28send_allocation_outside_tlabE", \
		    "P5Klass", word, thread)

static const struct probe_spec *const probe_sets[] = {
	SINCE_JDK_11("PP12HeapWordImpl", "P10JavaThread"),
	SINCE_JDK_11("PP12HeapWordImpl", "P6Thread"),
	SINCE_JDK_11("P8HeapWord", "P6Thread"),
	/* JDK 8, where a KlassHandle is the plain pointer. */
	TLAB_PROBES("33send_allocation_in_new_tlab_eventE", "34send_allocation_outside_tlab_eventE",
		    "11KlassHandle", "P8HeapWord", "P6Thread"),
};
/* clang-format on */

struct samples {
	struct hotspot_methods names;
	struct unwinder *unwinder; /* NULL if this JVM's frames are not known */
	bool refills_unseen;
};

static bool find_layout(const struct jvm *jvm, struct hotspot_samples *found, struct error *err)
{
	uint64_t allocated, tlab, start, top, end, desired;
	const struct wanted_field fields[] = {
		{ "Thread::_allocated_bytes", &allocated },
		{ "Thread::_tlab", &tlab },
		{ "ThreadLocalAllocBuffer::_start", &start },
		{ "ThreadLocalAllocBuffer::_top", &top },
		{ "ThreadLocalAllocBuffer::_end", &end },
		{ "ThreadLocalAllocBuffer::_desired_size", &desired },
		{ 0 },
	};

	if (vmstructs_flag_is(jvm->structs, "UseTLAB", false))
		return fail(err, "with -XX:-UseTLAB every allocation would hit a probe, and slow "
				 "the program tenfold; remove that flag");
	if (!vmstructs_fields(jvm->structs, fields, err))
		return false;
	*found = (struct hotspot_samples){ .allocated_bytes = allocated,
					   .tlab_start = tlab + start,
					   .tlab_top = tlab + top,
					   .tlab_end = tlab + end,
					   .tlab_desired_words = tlab + desired };
	return true;
}

static bool add_probes(const struct planning *planning, struct error *err)
{
	struct image *image = planning->jvm->image;

	for (size_t i = 0; i < G_N_ELEMENTS(probe_sets); i++)
		if (plan_try(planning->plan, ALLOC_FEATURE, PROBES_OPTIONAL, image,
			     planning->symbols, probe_sets[i]))
			return true;
	if (symbols_complete(planning->symbols))
		return fail(err, "%s lacks a function that this needs", image_name(image));
	return fail(err, NEEDS_SYMBOLS, image_name(image));
}

void samples_plan(const struct planning *planning)
{
	struct jvm *jvm = planning->jvm;
	struct hotspot_samples *layout = &planning->state->samples;
	struct samples samples = { 0 };
	struct error why;

	g_clear_pointer(&jvm->samples, samples_free);
	if (!planning->options->alloc)
		return;
	if (!find_layout(jvm, layout, &why) ||
	    !method_find_names(jvm->structs, &samples.names, &why) || !add_probes(planning, &why)) {
		plan_unavailable(planning->plan, ALLOC_FEATURE, "%s", why.text);
		return;
	}
	samples.unwinder = unwinder_new(planning, &layout->stack, &why);
	if (!samples.unwinder)
		plan_unavailable(planning->plan, ALLOC_FEATURE ".stacks", "%s", why.text);
	samples.refills_unseen = jvm->jdk == 8 && jvm->collector != COLLECTOR_G1;
	jvm->samples = g_memdup2(&samples, sizeof(samples));
}

static GPtrArray *frames_of(const struct unwinder *unwinder, struct unwinding *job,
			    const struct stack_copy *copy)
{
	if (copy->top.sp)
		return unwind(unwinder, job, copy);

	GPtrArray *frames = g_ptr_array_new();

	g_ptr_array_add(frames, FRAMES_NONE);
	return frames;
}

void samples_resolve(const struct jvm *jvm, GPtrArray *batch)
{
	g_autoptr(process_t) memory = process_for_many_reads(jvm->process);
	g_auto(unwinding_t) job = unwinding_begin(jvm, memory);

	for (guint i = 0; i < batch->len; i++) {
		struct sample *sample = batch->pdata[i];
		const struct hotspot_sample *event = (const void *)sample->event;

		peek_renew(&job.peek);
		sample->class =
			class_describe(&job.peek, &jvm->samples->names, sample->event->class);
		if (sample->size > sizeof(*sample->event))
			sample->frames = frames_of(jvm->samples->unwinder, &job, &event->stack);
	}
}

void samples_summarise(const struct jvm *jvm, struct record *summary)
{
	if (!jvm->samples)
		return;
	if (jvm->samples->refills_unseen)
		allocations_add_caveat(
			summary,
			"with this collector, JDK 8's C1 code and its interpreter can "
			"allocate unseen, so code that C2 has not compiled is undercounted");
	allocations_add_caveat(
		summary, "a loop that allocates in a strictly periodic order can keep in step "
			 "with its TLABs, and then the shares within that loop are skewed");
}

void samples_free(struct samples *samples)
{
	if (samples)
		unwinder_free(samples->unwinder);
	g_free(samples);
}
