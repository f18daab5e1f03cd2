#include "runtime/hotspot/recognise.h"

#include <string.h>

#define MAX_TEXT 512
/* Up to JDK 8, HotSpot had version numbers of its own: 25 was JDK 8. */
#define OWN_NUMBERING_LEAD 17

static const struct {
	const char *flag;
	const char *name;
	enum collector collector;
} collectors[] = {
	{ "UseG1GC", "G1", COLLECTOR_G1 },
	{ "UseZGC", "ZGC", COLLECTOR_Z },
	{ "UseShenandoahGC", "Shenandoah", COLLECTOR_SHENANDOAH },
	{ "UseParallelGC", "Parallel", COLLECTOR_PARALLEL },
	{ "UseConcMarkSweepGC", "CMS", COLLECTOR_CMS },
	{ "UseEpsilonGC", "Epsilon", COLLECTOR_OTHER },
	{ "UseParNewGC", "ParNew", COLLECTOR_OTHER },
	{ "UseSerialGC", "Serial", COLLECTOR_SERIAL },
};

static void find_collector(struct instance *instance, struct jvm *jvm)
{
	for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
		/* On a small machine JDK 8 falls back to Serial without setting its flag. */
		bool by_default = jvm->jdk <= 8 && collectors[i].collector == COLLECTOR_SERIAL;

		if (vmstructs_flag_is(jvm->structs, collectors[i].flag, true) || by_default) {
			jvm->collector = collectors[i].collector;
			instance->collector = g_strdup(collectors[i].name);
			return;
		}
	}
}

static void find_version(struct instance *instance, struct jvm *jvm)
{
	const struct vmstructs *structs = jvm->structs;
	uint32_t major = 0;
	uint64_t size;

	vmstructs_static(structs, "Abstract_VM_Version::_vm_major_version", &major, sizeof(major));
	jvm->jdk = major;
	instance->version =
		vmstructs_static_text(structs, "Abstract_VM_Version::_s_vm_release", MAX_TEXT);
	if (major <= OWN_NUMBERING_LEAD || vmstructs_sizeof(structs, "JVMFlag", &size))
		return;

	g_autofree char *banner = vmstructs_static_text(
		structs, "Abstract_VM_Version::_s_internal_vm_info_string", MAX_TEXT);
	const char *release = banner ? strstr(banner, "(1.") : NULL;

	jvm->jdk = major - OWN_NUMBERING_LEAD;
	if (release) {
		g_free(instance->version);
		instance->version = g_strndup(release + 1, strcspn(release + 1, ")"));
	}
}

/* The main class or jar is the first word. The rest is arguments, which may hold secrets. */
static void find_command(struct instance *instance, const struct jvm *jvm)
{
	g_autofree char *line =
		vmstructs_static_text(jvm->structs, "Arguments::_java_command", MAX_TEXT);

	if (!line || !*line || *line == ' ')
		return;
	line[strcspn(line, " ")] = '\0';
	g_free(instance->command);
	instance->command = g_path_get_basename(line);
}

/* The second Java thread starts once the heap and its pools are set up, before the program does. */
static bool is_initialised(const struct jvm *jvm)
{
	int32_t threads = 0;

	vmstructs_static(jvm->structs, "Threads::_number_of_threads", &threads, sizeof(threads));
	return threads > 1;
}

enum presence jvm_recognise(struct instance *instance, const GPtrArray *mappings, struct error *err)
{
	const struct mapping *library = mappings_find(mappings, "libjvm.so*");

	if (!library) {
		fail(err, "the Java launcher has not loaded a JVM");
		return mappings_find(mappings, "libjli.so") ? RUNTIME_STARTING : RUNTIME_ABSENT;
	}

	struct jvm *jvm = g_new0(struct jvm, 1);

	instance->state = jvm;
	jvm->process = instance->process;
	jvm->operation_names = g_ptr_array_new_with_free_func(g_free);
	jvm->image = image_open(instance->process, library, err);

	g_autoptr(symbols_t) exported = jvm->image ? symbols_load_exported(jvm->image, err) : NULL;

	if (!exported)
		return RUNTIME_UNUSABLE;
	if (!symbols_address(exported, "gHotSpotVMStructs"))
		return RUNTIME_ABSENT; /* another JVM's library of the same name */
	jvm->structs = vmstructs_read(instance->process, exported, err);
	if (!jvm->structs)
		return RUNTIME_STARTING;
	if (!is_initialised(jvm)) {
		fail(err, "the JVM has not finished starting");
		return RUNTIME_STARTING;
	}
	find_version(instance, jvm);
	find_collector(instance, jvm);
	find_command(instance, jvm);
	return RUNTIME_READY;
}

struct instance *jvm_among(const GPtrArray *instances)
{
	for (guint i = 0; i < instances->len; i++) {
		struct instance *instance = instances->pdata[i];

		if (instance->runtime->recognise == jvm_recognise)
			return instance;
	}
	return NULL;
}
