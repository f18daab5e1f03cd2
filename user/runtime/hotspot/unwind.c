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

/* What was decoded for a return address in compiled code, or for the address of a bytecode. */
struct place {
	int64_t frame_words; /* of a compiled frame */
	char **frames;
};

struct walk {
	const struct unwinder *unwinder;
	const struct stack_copy *copy;
	struct peek *peek;
	GHashTable *places;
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

/* Takes the text over. NULL is a frame that could not be described. */
static void add_text(struct walk *walk, char *text)
{
	if (walk->frames->len == MAX_FRAMES)
		stop(walk, CUT);
	if (!text)
		stop(walk, UNDECODABLE);
	if (walk->outcome != GOING_ON) {
		g_free(text);
		return;
	}
	g_ptr_array_add(walk->frames, text);
	/* A virtual thread's frames end here. Those below are its carrier's. */
	if (g_str_has_prefix(text, "jdk.internal.vm.Continuation.enter("))
		stop(walk, AT_THE_END);
}

static void add_frame(struct walk *walk, uint64_t method, int64_t bci)
{
	if (walk->outcome == GOING_ON)
		add_text(walk, method_describe(walk->peek, &walk->unwinder->methods, method, bci));
}

/* Adds the frames of a place that the job has met before, and returns it; or NULL. */
static const struct place *add_known_place(struct walk *walk, uint64_t address)
{
	const struct place *place = g_hash_table_lookup(walk->places, GSIZE_TO_POINTER(address));

	for (size_t i = 0; place && place->frames[i]; i++)
		add_text(walk, g_strdup(place->frames[i]));
	return place;
}

/* Its frames are those from number `first` on. */
static void keep_place(struct walk *walk, uint64_t address, guint first, int64_t frame_words)
{
	if (walk->outcome != GOING_ON || walk->peek->failed)
		return;

	struct place place = { frame_words, g_new0(char *, walk->frames->len - first + 1) };

	for (guint i = first; i < walk->frames->len; i++)
		place.frames[i - first] = g_strdup(walk->frames->pdata[i]);
	g_hash_table_insert(walk->places, GSIZE_TO_POINTER(address),
			    g_memdup2(&place, sizeof(place)));
}

static void add_interpreted_frame(struct walk *walk, uint64_t method, uint64_t bytecode)
{
	const struct method_layout *methods = &walk->unwinder->methods;
	int64_t bci = method_bci_at(walk->peek, methods, method, bytecode);
	guint first = walk->frames->len;

	if (bci == NO_BCI && !method_is_native(walk->peek, methods, method))
		stop(walk, UNDECODABLE);
	add_frame(walk, method, bci);
	if (bci != NO_BCI)
		keep_place(walk, bytecode, first, 0);
}

static struct java_frame leave_interpreted(struct walk *walk)
{
	const struct java_frame_layout *slots = cpu.java_frames;
	uint64_t fp = walk->frame.fp, method = stack_word(walk, fp, slots->method);
	uint64_t bytecode = stack_word(walk, fp,
				       walk->unwinder->version->jdk == 8 ? slots->bytecode_in_jdk_8
									 : slots->bytecode);

	if (!add_known_place(walk, bytecode))
		add_interpreted_frame(walk, method, bytecode);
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

/* Returns whether the return address alone has told them. */
static bool add_compiled_frames(struct walk *walk, uint64_t blob, uint64_t method)
{
	const struct unwinder *unwinder = walk->unwinder;
	const struct code_cache *code = &unwinder->code;
	g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(struct scope));
	uint64_t pc = walk->frame.pc;

	if (method_is_native(walk->peek, &unwinder->methods, method)) {
		add_frame(walk, method, NO_BCI);
		return true;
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
	return pc == walk->frame.pc;
}

/* Returns the size of its frame, in words. */
static int64_t add_blob(struct walk *walk)
{
	const struct code_cache *code = &walk->unwinder->code;
	uint64_t blob = code_blob_at(walk->peek, code, walk->frame.pc);
	uint64_t method = code_blob_method(walk->peek, code, blob);
	int64_t words = peek_int(walk->peek, blob + code->frame_words);
	guint first = walk->frames->len;

	if (!blob || words <= 0 || walk->peek->failed)
		stop(walk, UNDECODABLE);
	else if (!method || add_compiled_frames(walk, blob, method))
		keep_place(walk, walk->frame.pc, first, words);
	return words;
}

static struct java_frame leave_blob(struct walk *walk)
{
	const struct place *known = add_known_place(walk, walk->frame.pc);
	int64_t words = known ? known->frame_words : add_blob(walk);
	uint64_t sp = walk->frame.sp + (uint64_t)words * sizeof(uint64_t);

	return (struct java_frame){ sp, stack_word(walk, sp, cpu.java_frames->saved_pc),
				    stack_word(walk, sp, cpu.java_frames->saved_fp) };
}

static void step(struct walk *walk)
{
	const struct unwinder *unwinder = walk->unwinder;
	struct java_frame *frame = &walk->frame;

	if (!frame->pc)
		frame->pc = stack_word(walk, frame->sp, cpu.java_frames->saved_pc);
	if (cpu.unsigned_pc)
		frame->pc = cpu.unsigned_pc(frame->pc);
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

static void place_free(gpointer place)
{
	g_strfreev(((struct place *)place)->frames);
	g_free(place);
}

struct unwinding unwinding_begin(const struct jvm *jvm, const struct process *memory)
{
	struct unwinding job = { peek_begin(memory),
				 g_hash_table_new_full(NULL, NULL, NULL, place_free) };

	job.peek.saved_blocks = jvm->saved_blocks;
	return job;
}

void unwinding_end(struct unwinding *job)
{
	peek_end(&job->peek);
	g_hash_table_unref(job->places);
}

GPtrArray *unwind(const struct unwinder *unwinder, struct unwinding *job,
		  const struct stack_copy *copy)
{
	struct walk walk = { unwinder,	  copy,	     &job->peek,
			     job->places, copy->top, g_ptr_array_new_with_free_func(g_free),
			     GOING_ON };

	peek_renew(&job->peek);
	for (int steps = 0; walk.outcome == GOING_ON && steps < MAX_STEPS; steps++)
		step(&walk);
	if (walk.outcome != AT_THE_END)
		g_ptr_array_add(walk.frames, g_strdup(last_frames[walk.outcome]));
	return walk.frames;
}
