#include "runtime/cpython/callback.h"

#include "abi/cpython.h"
#include "runtime/hosted.h"

#define MAX_CONSTANT_BYTES (32 << 20)

/* It is static, so compilers rename it. Each of these is still entered on every call. */
static const char *const functions[] = {
	"invoke_gc_callback",
	"invoke_gc_callback.isra.0",
	"invoke_gc_callback.constprop.0",
	"invoke_gc_callback.constprop.0.isra.0",
	"invoke_gc_callback.lto_priv.0",
	"invoke_gc_callback.llvm.*",
};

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

static bool plan_function(const struct instance *instance, struct plan *plan, struct error *err)
{
	struct image *image = hosted_image(instance);
	g_autoptr(symbols_t) symbols = symbols_load_mapped(image, instance->process, err);
	struct probe_spec specs[G_N_ELEMENTS(functions) + 1] = { 0 }, *spec = specs;

	if (!symbols)
		return false;
	if (!symbols_complete(symbols))
		return fail(err,
			    "%s has no USDT probes and no symbols; install its debug package, or "
			    "use a Python that was configured --with-dtrace",
			    image_name(image));
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
		if (symbols_address(symbols, functions[i]))
			*spec++ = (struct probe_spec){ "cpython_callback", SYMBOL(functions[i]) };
	/* Where it is split, its callers may hold the first part, and skip the rest. */
	return (spec > specs && !symbols_address(symbols, "invoke_gc_callback.part.*") &&
		plan_try(plan, "pauses", PROBES_REQUIRED, image, symbols, specs)) ||
	       fail(err,
		    "%s has no USDT probes, and its invoke_gc_callback is inlined; use a Python "
		    "that was configured --with-dtrace",
		    image_name(image));
}

bool callback_plan(const struct instance *instance, struct plan *plan, struct error *err)
{
	struct cpython_state *state = PLAN_ADAPTER_STATE(plan, struct cpython_state);

	state->collected_offset = -1;
	for (size_t i = 0; instance->version && i < G_N_ELEMENTS(layouts); i++)
		if (g_str_has_prefix(instance->version, layouts[i].version))
			state->collected_offset = layouts[i].collected_offset;
	return plan_function(instance, plan, err) &&
	       (find_words(hosted_image(instance), state) ||
		fail(err,
		     "%s has no USDT probes, and the phases of its collector cannot be told "
		     "apart; use a Python that was configured --with-dtrace",
		     image_name(hosted_image(instance))));
}
