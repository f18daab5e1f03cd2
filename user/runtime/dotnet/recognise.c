#include "runtime/dotnet/recognise.h"

#include "base/printable.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define VERSION_MARK "@(#)Version "
/* Thirty times what CoreCLR has. */
#define MAX_DATA_BYTES (4 << 20)

/* A single-file program has the runtime in its executable. Debuggers look for this export too. */
static const struct image_search coreclr = { "libcoreclr*.so", image_exports, "g_dacTable" };
static const struct image_search standalone_gc = { "*", image_exports, "GC_VersionInfo" };

static const struct {
	struct image_search search;
	const char *what;
} other_runtimes[] = {
	{ { "libmono*", image_exports, "mono_jit_init" }, "is Mono, which has another collector" },
	{ { "", image_has_section, "__managedcode" },
	  "was compiled with NativeAOT, whose runtime is built in another way" },
};

static bool find_image(struct process *process, const GPtrArray *mappings,
		       const struct image_search *search, const char *what, struct error *err)
{
	g_autoptr(GPtrArray) images = images_search(process, mappings, search, NULL);

	if (!images || !images->len)
		return false;
	fail(err, "%s %s; of .NET, gctrace traces CoreCLR with its built-in collector",
	     image_name(images->pdata[0]), what);
	return true;
}

/* "8.0.15", or NULL. The file's own version is 8.0.1525.N: the patch, and two digits of a year. */
static char *version_of(const struct image *image)
{
	unsigned int major, minor, patch_and_year;
	uint64_t address, size;

	if (!image_section(image, ".data", &address, &size) || size > MAX_DATA_BYTES)
		return NULL;

	g_autofree char *data = g_malloc0(size + 1);
	const char *mark = image_read(image, address, data, size)
				   ? memmem(data, size, VERSION_MARK, strlen(VERSION_MARK))
				   : NULL;

	if (!mark || sscanf(mark, VERSION_MARK "%3u.%3u.%5u", &major, &minor, &patch_and_year) != 3)
		return NULL;
	return g_strdup_printf("%u.%u.%u", major, minor, patch_and_year / 100);
}

static unsigned int major_of(const struct instance *instance)
{
	return (unsigned int)g_ascii_strtoull(instance->version, NULL, 10);
}

static bool check_version(const struct instance *instance, struct error *err)
{
	if (!instance->version)
		return fail(err, "%s does not say which version of .NET it is",
			    image_name(hosted_image(instance)));
	if (major_of(instance) < DOTNET_OLDEST_MAJOR || major_of(instance) > DOTNET_NEWEST_MAJOR)
		return fail(err, "it runs .NET %s; gctrace knows the collectors of .NET %d to %d",
			    instance->version, DOTNET_OLDEST_MAJOR, DOTNET_NEWEST_MAJOR);
	return true;
}

static bool values_are_sane(const struct process *process, const struct dotnet_variables *variables)
{
	struct dotnet_settings settings;

	return process_read(process, variables->settings_at, &settings, sizeof(settings)) &&
	       dotnet_settings_are_sane(&settings) &&
	       process_read_number(process, variables->in_progress_at, sizeof(uint32_t)) <= 1 &&
	       (!variables->heap_count_at ||
		process_read_number(process, variables->heap_count_at, sizeof(uint32_t)) <=
			DOTNET_MAX_HEAPS);
}

static enum presence refuse_build(const struct instance *instance, const char *part,
				  struct error *err)
{
	fail(err,
	     "the collector's %s in %s are not those of any build of .NET %u that gctrace knows",
	     part, image_name(hosted_image(instance)), major_of(instance));
	return RUNTIME_UNUSABLE;
}

enum presence dotnet_collector_in_use(const struct instance *instance,
				      const struct functions *functions, struct collector *out,
				      struct error *err)
{
	struct collector both[COLLECTOR_MODE_COUNT];

	if (!collectors_find(hosted_image(instance), functions, major_of(instance), both))
		return refuse_build(instance, "methods", err);
	for (const struct collector *each = both; each < both + COLLECTOR_MODE_COUNT; each++) {
		if (!process_read_number(instance->process, each->done_event_at, sizeof(uint64_t)))
			continue;
		*out = *each;
		return values_are_sane(instance->process, &out->variables)
			       ? RUNTIME_READY
			       : refuse_build(instance, "variables", err);
	}
	fail(err, ".NET has not started its collector");
	return RUNTIME_STARTING;
}

/* Of `dotnet [exec] [--OPTION VALUE]... DIRECTORY/NAME.dll`, NAME.dll. Else NULL. */
static char *assembly_of(const struct process *process)
{
	size_t size = 0;
	g_autofree char *words = process_read_file(process, "cmdline", &size);
	bool is_value = true; /* the first word is skipped too */

	for (const char *word = words; word && word < words + size; word += strlen(word) + 1) {
		const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;

		if (!is_value && *word != '-' && strcmp(word, "exec") != 0)
			return g_str_has_suffix(name, ".dll") ? valid_text(name, NAME_MAX) : NULL;
		is_value = !is_value && *word == '-';
	}
	return NULL;
}

/* Every program that has no executable of its own is called "dotnet". */
static void name_program(struct instance *instance)
{
	char *assembly =
		g_strcmp0(instance->command, "dotnet") ? NULL : assembly_of(instance->process);

	if (!assembly)
		return;
	g_free(instance->command);
	instance->command = assembly;
}

static enum presence recognise_other(struct process *process, const GPtrArray *mappings,
				     struct error *err)
{
	for (size_t i = 0; i < G_N_ELEMENTS(other_runtimes); i++)
		if (find_image(process, mappings, &other_runtimes[i].search, other_runtimes[i].what,
			       err))
			return RUNTIME_UNUSABLE;
	return RUNTIME_ABSENT;
}

enum presence dotnet_recognise(struct instance *instance, const GPtrArray *mappings,
			       struct error *err)
{
	enum presence presence = hosted_recognise(instance, mappings, &coreclr, err);

	if (presence == RUNTIME_ABSENT)
		return recognise_other(instance->process, mappings, err);
	if (presence != RUNTIME_READY)
		return presence;
	name_program(instance);
	instance->version = version_of(hosted_image(instance));
	if (!check_version(instance, err))
		return RUNTIME_UNUSABLE;

	g_autoptr(functions_t) functions = functions_open(hosted_image(instance), err);
	struct collector collector;

	if (!functions)
		return RUNTIME_UNUSABLE;
	presence = dotnet_collector_in_use(instance, functions, &collector, err);
	if (presence == RUNTIME_READY)
		instance->collector =
			g_strdup(collector.variables.heap_count_at ? "server" : "workstation");
	if (presence == RUNTIME_STARTING &&
	    find_image(instance->process, mappings, &standalone_gc,
		       "is a standalone GC, as DOTNET_GCName or System.GC.Name asks for", err))
		return RUNTIME_UNUSABLE;
	return presence;
}
