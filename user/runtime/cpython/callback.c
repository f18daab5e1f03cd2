#include "runtime/cpython/callback.h"

#include "abi/cpython.h"
#include "runtime/cpython/static_function.h"
#include "runtime/hosted.h"

#define MAX_CONSTANT_BYTES (32 << 20)

/* In 3.14.0 to 3.14.4 the first only calls the second, with the same arguments, and is inlined. */
static const char *const functions[] = { "invoke_gc_callback", "do_gc_callback" };

static const char *const words[] = { [CPYTHON_START] = "start", [CPYTHON_DONE] = "stop" };

/* For versions that may pass a struct: where it has `collected`, with `uncollectable` next. */
static const struct {
	const char *version;
	int32_t collected_offset;
} layouts[] = {
	{ "3.14.", 0 },
	{ "3.15.", 24 },
};

/* The linker may have made the word the tail of any longer string. */
static bool find_word(const char *bytes, size_t size, const char *word, uint32_t *offsets)
{
	const char *at = bytes;
	size_t count = 0;

	while ((at = memmem(at, bytes + size - at, word, strlen(word) + 1))) {
		if (count == CPYTHON_MAX_WORD_COPIES)
			return false;
		offsets[count++] = ++at - bytes;
	}
	return count > 0;
}

static bool find_words(const struct image *image, struct cpython_state *state)
{
	g_autofree char *bytes = NULL;
	uint64_t address, size;

	if (!image_section(image, ".rodata", &address, &size) || size > MAX_CONSTANT_BYTES ||
	    !(bytes = g_try_malloc(size)) || !image_read(image, address, bytes, size))
		return false;
	/* One less, so that an offset of 0 is none. */
	state->words_base = address - 1;
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (!find_word(bytes, size, words[i], state->words[i]))
			return false;
	return true;
}

static bool plan_function(const struct instance *instance, const struct symbols *symbols,
			  struct plan *plan, struct error *err)
{
	struct image *image = hosted_image(instance);

	if (!symbols_complete(symbols))
		return fail(err,
			    "%s has no USDT probes and no symbols; install its debug package, or "
			    "use a Python that was configured --with-dtrace",
			    image_name(image));
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		g_autoptr(GArray) specs = static_function_specs();

		if (static_function_add(specs, symbols, functions[i], "cpython_callback", 0) &&
		    plan_try(plan, "pauses", PROBES_REQUIRED, image, NULL, (void *)specs->data))
			return true;
	}
	return fail(err,
		    "%s has no USDT probes, and its invoke_gc_callback is inlined; use a Python "
		    "that was configured --with-dtrace",
		    image_name(image));
}

bool callback_plan(const struct instance *instance, const struct symbols *symbols,
		   struct plan *plan, struct error *err)
{
	struct cpython_state *state = PLAN_ADAPTER_STATE(plan, struct cpython_state);

	state->collected_offset = -1;
	for (size_t i = 0; instance->version && i < G_N_ELEMENTS(layouts); i++)
		if (g_str_has_prefix(instance->version, layouts[i].version))
			state->collected_offset = layouts[i].collected_offset;
	return plan_function(instance, symbols, plan, err) &&
	       (find_words(hosted_image(instance), state) ||
		fail(err,
		     "%s has no USDT probes, and the phases of its collector cannot be told "
		     "apart; use a Python that was configured --with-dtrace",
		     image_name(hosted_image(instance))));
}
