/*
 * The input is a JVM's writable memory, in the place of the .data of seeds/jvm.c. Its constant
 * strings come from that program's file. The linker sends the reads of a process here.
 */
#include "base/file.h"
#include "base/printable.h"
#include "runtime/hotspot/g1.h"
#include "runtime/hotspot/gc_objects.h"
#include "runtime/hotspot/recognise.h"
#include "runtime/hotspot/sizes.h"
#include "runtime/hotspot/startup.h"
#include "runtime/hotspot/unwind.h"
#include "support.h"

#include <fcntl.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define PAGES 16
#define MAPS "1000-2000 r-xp 0 0:0 1 /libjvm.so"

static struct image *library;
static struct symbols *symbols;
static struct process *self;
static uint8_t memory[PAGES * PAGE_BYTES];
static uint64_t memory_at, data_at;

struct image *open_library(struct process *process, const struct mapping *mapping,
			   struct error *err) __asm__("__wrap_image_open");
bool read_memory(const struct process *process, uint64_t address, void *out,
		 size_t size) __asm__("__wrap_process_read");
char *read_text(const struct process *process, uint64_t address,
		size_t limit) __asm__("__wrap_process_read_text");

struct image *open_library(struct process *process G_GNUC_UNUSED,
			   const struct mapping *mapping G_GNUC_UNUSED,
			   struct error *err G_GNUC_UNUSED)
{
	return image_ref(library);
}

bool read_memory(const struct process *process G_GNUC_UNUSED, uint64_t address, void *out,
		 size_t size)
{
	if (!range_fits(address - memory_at, size, sizeof(memory)))
		return !size;
	if (size)
		memcpy(out, memory + (address - memory_at), size);
	return true;
}

char *read_text(const struct process *process G_GNUC_UNUSED, uint64_t address, size_t limit)
{
	if (!range_fits(address - memory_at, limit, sizeof(memory)))
		return NULL;

	const char *text = (const char *)memory + (address - memory_at);

	return memchr(text, 0, limit) ? valid_text(text, limit) : NULL;
}

static void set_up(void)
{
	uint64_t text_at, size;

	library = image_from_fd(open(FUZZ_BUILD "/jvm", O_RDONLY | O_CLOEXEC), "libjvm.so", NULL);
	symbols = symbols_load(library, -1, NULL);
	self = process_open(getpid(), NULL);
	g_assert(image_section(library, ".data", &data_at, &size));
	g_assert(image_section(library, ".rodata", &text_at, &size));
	memory_at = text_at / PAGE_BYTES * PAGE_BYTES;
	g_assert(data_at - memory_at < sizeof(memory) / 2);
	g_assert(image_read(library, text_at, memory + (text_at - memory_at), size));
}

static void walk_stack(const struct planning *planning)
{
	g_autoptr(unwinder_t) unwinder =
		unwinder_new(planning, &planning->state->stacks.thread, NULL);
	g_auto(unwinding_t) job = unwinding_begin(planning->jvm, self);
	struct stack_copy copy;

	if (!unwinder || !read_memory(self, symbols_address(symbols, "stack"), &copy, sizeof(copy)))
		return;

	g_autoptr(GPtrArray) frames = unwind(unwinder, &job, &copy);
	g_autoptr(GPtrArray) again =
		unwind(unwinder, &job, &copy); /* by the places that it knows */

	g_assert(again->len > 0 || !frames->len);
	for (guint i = 0; i < frames->len; i++)
		g_assert(g_utf8_validate(frames->pdata[i], -1, NULL));
	if (frames->len >= 2 && g_str_has_prefix(frames->pdata[1], "a.B/0x1.run(B.java:"))
		count_accepted();
}

static void use(struct jvm *jvm)
{
	struct hotspot_state state = { 0 };
	const struct planning planning = { .jvm = jvm, .symbols = symbols, .state = &state };
	struct record *record = record_new(RECORD_INFO);

	sizes_describe(jvm, record);
	record_free(record);
	startup_is_over(jvm);
	gc_find_common(&planning);
	gc_find_pools(&planning);
	g1_find_regions(&planning);
	g1_find_state(&planning);
	g1_find_phases(&planning);
	gc_find_thread_counters(&planning);
	shenandoah_schemes[0].find_evacuation(&planning);
	shenandoah_schemes[0].find_live_set(&planning);
	walk_stack(&planning);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size G_GNUC_UNUSED,
			       unsigned int seed)
{
	mutate_a_word(data, size, seed);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) mappings = mappings_parse(MAPS, strlen(MAPS));

	if (!library)
		set_up();

	struct instance instance = { .process = self };
	size_t room = sizeof(memory) - (data_at - memory_at);

	memset(memory + (data_at - memory_at), 0, room);
	memcpy(memory + (data_at - memory_at), data, MIN(size, room));
	if (jvm_recognise(&instance, mappings, NULL) == RUNTIME_READY)
		use(instance.state);
	check_and_free_text(instance.version);
	check_and_free_text(instance.collector);
	check_and_free_text(instance.command);

	struct jvm *jvm = instance.state;

	g_ptr_array_unref(jvm->operation_names);
	vmstructs_free(jvm->structs);
	image_unref(jvm->image);
	g_free(jvm);
	return 0;
}
