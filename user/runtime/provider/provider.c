/* The module for any program that has the probes of probes.h, in any of its files. */
#include "abi/provider.h"
#include "base/printable.h"
#include "jvmti/agent_state.h"
#include "process/image_search.h"
#include "runtime/provider/sites.h"

#include <elf.h>
#include <gctrace/translate.h>

#define MAX_DYNAMIC_ENTRIES 512
#define MAX_LOADER_PATH 256

static char *text_or_null(const char *bytes)
{
	return *bytes ? valid_text(bytes, GCTRACE_RUNTIME_TEXT_SIZE) : NULL;
}

/* Any later version of the struct begins like this one. */
static bool read_identity(struct instance *instance, const struct image *image)
{
	struct gctrace_runtime runtime;
	uint64_t address, size;

	if (!image_section(image, GCTRACE_RUNTIME_SECTION, &address, &size) ||
	    size < sizeof(runtime) ||
	    !process_read(instance->process, address, &runtime, sizeof(runtime)) ||
	    runtime.size < sizeof(runtime))
		return false;
	instance->name = text_or_null(runtime.name);
	instance->version = text_or_null(runtime.version);
	instance->collector = text_or_null(runtime.collector);
	return true;
}

/* Whether a program needs a file beyond its loader, which in musl is the C library too. */
static bool needs_libraries(const struct image *image)
{
	uint64_t address, size;
	unsigned int needed = 0;
	Elf64_Dyn entry;

	if (!image_section(image, ".interp", &address, NULL))
		return false;

	g_autofree char *loader = image_read_text(image, address, MAX_LOADER_PATH);

	if (!loader || !image_section(image, ".dynamic", &address, &size))
		return false;
	for (uint64_t i = 0; i < MIN(size / sizeof(entry), MAX_DYNAMIC_ENTRIES); i++)
		needed += image_read(image, address + i * sizeof(entry), &entry, sizeof(entry)) &&
			  entry.d_tag == DT_NEEDED;
	return needed > (strstr(loader, "ld-musl") ? 1 : 0);
}

/* In HotSpot the JVMTI agent is a source of that module's, or each pause would count twice. */
static void leave_agents_to_hotspot(GPtrArray *images, const GPtrArray *mappings)
{
	uint64_t address, size;

	if (!mappings_find(mappings, "libjvm.so*") || mappings_find(mappings, "libj9vm*"))
		return;
	for (guint i = images->len; i--;)
		if (image_section(images->pdata[i], AGENT_SECTION, &address, &size))
			g_ptr_array_remove_index(images, i);
}

static enum presence provider_recognise(struct instance *instance, const GPtrArray *mappings,
					struct error *err)
{
	GPtrArray *images = usdt_images(instance->process, mappings, PROVIDER_NAME, err);

	instance->state = images;
	if (!images)
		return RUNTIME_UNUSABLE;
	leave_agents_to_hotspot(images, mappings);
	if (!images->len)
		return RUNTIME_ABSENT;
	/* Just after an exec, only the program and its loader are there. */
	if (mappings->len <= 2 && needs_libraries(images->pdata[0])) {
		fail(err, "it has not loaded its libraries, which may hold more probes");
		return RUNTIME_STARTING;
	}
	for (guint i = 0; i < images->len; i++)
		if (read_identity(instance, images->pdata[i]))
			break;
	return RUNTIME_READY;
}

static bool provider_plan(struct instance *instance, const struct trace_options *options,
			  struct plan *plan, struct error *err)
{
	return sites_plan(instance->state, options, plan, err);
}

static const char *name_if_known(struct record *record, translate_fn translate, uint64_t value)
{
	return value == GCTRACE_UNKNOWN ? NULL : record_translate(record, translate, value);
}

static struct record *provider_decode(struct instance *instance G_GNUC_UNUSED, const void *data,
				      size_t size G_GNUC_UNUSED)
{
	const struct jvmti_event *event = data;
	struct record *record = record_new(RECORD_JVMTI);

	record->jvmti = (struct jvmti){
		name_if_known(record, gctranslate_jvmti_event, event->event),
		name_if_known(record, gctranslate_jvmti_phase, event->phase),
		name_if_known(record, gctranslate_jvmti_thread_state, event->thread_state),
		name_if_known(record, gctranslate_jvmti_error, event->error),
	};
	return record;
}

const struct runtime provider_runtime = {
	.name = "provider",
	.recognise = provider_recognise,
	.plan = provider_plan,
	.decode = provider_decode,
	.free_state = (GDestroyNotify)g_ptr_array_unref,
};
