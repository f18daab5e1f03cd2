/*
 * An interpreted frame is chained by its frame pointer, and holds its method. A compiled one has
 * a fixed size, and its return address tells which methods were inlined there. Where the JVM
 * called into Java, an entry frame points to the Java frames before that.
 */
#include "runtime/hotspot/unwind.h"

#include "arch/cpu.h"
#include "base/file.h"
#include "model/frames.h"
#include "runtime/hotspot/code_cache.h"
#include "runtime/hotspot/objects.h"

#include <string.h>

#define MAX_FRAMES 64
/* Stubs and entry frames take a step but show no frame. */
#define MAX_STEPS (4 * MAX_FRAMES)

/* What VMStructs do not say. */
static const struct version {
	unsigned int jdk;
	enum blob_style style;
} versions[] = {
	{ 8, BLOB_OFFSETS }, { 11, BLOB_POINTERS }, { 17, BLOB_POINTERS }, { 21, BLOB_POINTERS },
	{ 25, BLOB_SPLIT },  { 26, BLOB_SPLIT },    { 27, BLOB_SPLIT },
};

struct unwinder {
	const struct version *version;
	struct method_layout methods;
	struct code_cache code;
	uint64_t interpreter_start, interpreter_bytes;
	uint64_t entry_return_pc;
	uint64_t resume_pc; /* 0 in a JVM without virtual threads */
	uint64_t wrapper_anchor, anchor_sp, anchor_pc, anchor_fp;
};

enum outcome {
	GOING_ON,
	AT_THE_END,
	CUT,
	NOT_RESUMED,
	UNDECODABLE,
};

static const char *const last_frames[] = {
	[GOING_ON] = FRAME_UNDECODABLE,
	[CUT] = FRAMES_CUT,
	[NOT_RESUMED] = FRAMES_NOT_RESUMED,
	[UNDECODABLE] = FRAME_UNDECODABLE,
};

struct walk {
	const struct unwinder *unwinder;
	const struct stack_copy *copy;
	struct peek *peek;
	struct java_frame frame;
	GPtrArray *frames;
	enum outcome outcome;
};

static bool find_landmarks(const struct jvm *jvm, struct unwinder *unwinder, struct error *err)
{
	uint64_t queue_at, buffer, limit, return_pc_at;
	const struct wanted_field fields[] = {
		{ "AbstractInterpreter::_code", &queue_at },
		{ "StubQueue::_stub_buffer", &buffer },
		{ "StubQueue::_buffer_limit", &limit },
		{ "StubRoutines::_call_stub_return_address", &return_pc_at },
		{ "JavaCallWrapper::_anchor", &unwinder->wrapper_anchor },
		{ "JavaFrameAnchor::_last_Java_sp", &unwinder->anchor_sp },
		{ "JavaFrameAnchor::_last_Java_pc", &unwinder->anchor_pc },
		{ "JavaFrameAnchor::_last_Java_fp", &unwinder->anchor_fp },
		{ 0 },
	};
	g_auto(peek_t) peek = peek_begin(jvm->process);

	if (!vmstructs_fields(jvm->structs, fields, err))
		return false;

	uint64_t queue = peek_word(&peek, queue_at);

	unwinder->interpreter_start = peek_word(&peek, queue + buffer);
	unwinder->interpreter_bytes = (uint64_t)peek_int(&peek, queue + limit);
	unwinder->entry_return_pc = peek_word(&peek, return_pc_at);
	return (code_blob_at(&peek, &unwinder->code, unwinder->interpreter_start) &&
		code_blob_at(&peek, &unwinder->code, unwinder->entry_return_pc)) ||
	       fail(err, "this JVM's interpreter is not where its VMStructs say");
}

static bool find_version(const struct jvm *jvm, struct unwinder *unwinder, struct error *err)
{
	if (!cpu.java_frames)
		return fail(err, "Java frames are not known for %s", cpu.name);
	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
		if (versions[i].jdk == jvm->jdk)
			unwinder->version = &versions[i];
	return unwinder->version || fail(err, "the frames of JDK %u are not known", jvm->jdk);
}

static bool find_offsets(const struct jvm *jvm, struct java_stack_offsets *found, struct error *err)
{
	uint64_t base, size, anchor, sp, pc, fp;
	const struct wanted_field fields[] = {
		{ "JavaThread::_stack_base", &base },
		{ "JavaThread::_stack_size", &size },
		{ "JavaThread::_anchor", &anchor },
		{ "JavaFrameAnchor::_last_Java_sp", &sp },
		{ "JavaFrameAnchor::_last_Java_pc", &pc },
		{ "JavaFrameAnchor::_last_Java_fp", &fp },
		{ 0 },
	};

	if (!vmstructs_fields(jvm->structs, fields, err))
		return false;
	*found = (struct java_stack_offsets){ base, size, anchor + sp, anchor + pc, anchor + fp };
	return true;
}

struct unwinder *unwinder_new(const struct planning *planning, struct java_stack_offsets *offsets,
			      struct error *err)
{
	const struct jvm *jvm = planning->jvm;
	g_autoptr(unwinder_t) unwinder = g_new0(struct unwinder, 1);

	if (!find_version(jvm, unwinder, err) || !unwinder->version ||
	    !method_find_layout(jvm, &unwinder->methods, err) ||
	    !code_cache_find(jvm, unwinder->version->style, &unwinder->code, err) ||
	    !find_landmarks(jvm, unwinder, err) || !find_offsets(jvm, offsets, err))
		return NULL;
	unwinder->resume_pc = object_word(
		jvm, symbols_address(planning->symbols, "_ZN12StubRoutines19_cont_returnBarrierE"));
	return g_steal_pointer(&unwinder);
}

void unwinder_free(struct unwinder *unwinder)
{
	g_free(unwinder);
}

/* The first reason to stop stands. */
static void stop(struct walk *walk, enum outcome outcome)
{
	if (walk->outcome == GOING_ON)
		walk->outcome = outcome;
}

static uint64_t stack_word(struct walk *walk, uint64_t base, int64_t words)
{
	uint64_t offset = base + (uint64_t)words * sizeof(uint64_t) - walk->copy->address, word = 0;

	if (range_fits(offset, sizeof(word), MIN(walk->copy->size, sizeof(walk->copy->bytes))))
		memcpy(&word, walk->copy->bytes + offset, sizeof(word));
	else /* Far beyond the copy is no caller's frame, but a misread pointer. */
		stop(walk, offset < UINT32_MAX ? CUT : UNDECODABLE);
	return word;
}

static void add_frame(struct walk *walk, uint64_t method, int64_t bci)
{
	if (walk->frames->len == MAX_FRAMES)
		stop(walk, CUT);
	if (walk->outcome != GOING_ON)
		return;

	char *text = method_describe(walk->peek, &walk->unwinder->methods, method, bci);

	if (!text) {
		stop(walk, UNDECODABLE);
		return;
	}
	g_ptr_array_add(walk->frames, text);
	/* A virtual thread's frames end here. Those below are its carrier's. */
	if (g_str_has_prefix(text, "jdk.internal.vm.Continuation.enter("))
		stop(walk, AT_THE_END);
}

static struct java_frame leave_interpreted(struct walk *walk)
{
	const struct method_layout *methods = &walk->unwinder->methods;
	const struct java_frame_layout *slots = cpu.java_frames;
	uint64_t fp = walk->frame.fp, method = stack_word(walk, fp, slots->method);
	uint64_t bytecode = stack_word(walk, fp,
				       walk->unwinder->version->jdk == 8 ? slots->bytecode_in_jdk_8
									 : slots->bytecode);
	int64_t bci = method_bci_at(walk->peek, methods, method, bytecode);

	if (bci == NO_BCI && !method_is_native(walk->peek, methods, method))
		stop(walk, UNDECODABLE);
	add_frame(walk, method, bci);
	return (struct java_frame){ stack_word(walk, fp, slots->caller_sp),
				    stack_word(walk, fp, slots->return_pc),
				    stack_word(walk, fp, slots->caller_fp) };
}

static struct java_frame leave_entry(struct walk *walk)
{
	const struct unwinder *unwinder = walk->unwinder;
	uint64_t anchor = stack_word(walk, walk->frame.fp, cpu.java_frames->call_wrapper) +
			  unwinder->wrapper_anchor;
	uint64_t sp = stack_word(walk, anchor + unwinder->anchor_sp, 0);

	if (!sp)
		stop(walk, AT_THE_END);
	return (struct java_frame){ sp, stack_word(walk, anchor + unwinder->anchor_pc, 0),
				    stack_word(walk, anchor + unwinder->anchor_fp, 0) };
}

static void add_compiled_frames(struct walk *walk, uint64_t blob, uint64_t method)
{
	const struct unwinder *unwinder = walk->unwinder;
	const struct code_cache *code = &unwinder->code;
	g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(struct scope));
	uint64_t pc = walk->frame.pc;

	if (method_is_native(walk->peek, &unwinder->methods, method)) {
		add_frame(walk, method, NO_BCI);
		return;
	}
	/* A frame that awaits deoptimisation returns to a stub, and keeps its true pc aside. */
	if (pc >= blob + peek_int(walk->peek, blob + code->stubs))
		pc = stack_word(walk,
				walk->frame.sp + peek_int(walk->peek, blob + code->original_pc), 0);
	if (!code_blob_scopes(walk->peek, code, &unwinder->methods, blob, pc, scopes))
		stop(walk, UNDECODABLE);
	for (guint i = 0; i < scopes->len; i++) {
		const struct scope *scope = &g_array_index(scopes, struct scope, i);

		add_frame(walk, scope->method, scope->bci);
	}
}

static struct java_frame leave_blob(struct walk *walk)
{
	const struct code_cache *code = &walk->unwinder->code;
	uint64_t blob = code_blob_at(walk->peek, code, walk->frame.pc);
	uint64_t method = code_blob_method(walk->peek, code, blob);
	int64_t words = peek_int(walk->peek, blob + code->frame_words);
	uint64_t sp = walk->frame.sp + (uint64_t)words * sizeof(uint64_t);

	if (!blob || words <= 0 || walk->peek->failed)
		stop(walk, UNDECODABLE);
	else if (method)
		add_compiled_frames(walk, blob, method);
	return (struct java_frame){ sp, stack_word(walk, sp, cpu.java_frames->saved_pc),
				    stack_word(walk, sp, cpu.java_frames->saved_fp) };
}

static void step(struct walk *walk)
{
	const struct unwinder *unwinder = walk->unwinder;
	struct java_frame *frame = &walk->frame;

	if (!frame->pc)
		frame->pc = stack_word(walk, frame->sp, cpu.java_frames->saved_pc);
	/* A virtual thread gets its frames back from the heap a few at a time, as it returns. */
	if (frame->pc && frame->pc == unwinder->resume_pc)
		stop(walk, NOT_RESUMED);
	else if (frame->pc - unwinder->interpreter_start < unwinder->interpreter_bytes)
		*frame = leave_interpreted(walk);
	else if (frame->pc == unwinder->entry_return_pc)
		*frame = leave_entry(walk);
	else
		*frame = leave_blob(walk);
}

GPtrArray *unwind(const struct unwinder *unwinder, struct peek *peek, const struct stack_copy *copy)
{
	struct walk walk = {
		unwinder, copy, peek, copy->top, g_ptr_array_new_with_free_func(g_free), GOING_ON
	};

	for (int steps = 0; walk.outcome == GOING_ON && steps < MAX_STEPS; steps++)
		step(&walk);
	if (walk.outcome != AT_THE_END)
		g_ptr_array_add(walk.frames, g_strdup(last_frames[walk.outcome]));
	return walk.frames;
}
