#include "fake_heap.h"

#include "runtime/hotspot/heap/collectors.h"

#include <unistd.h>

#define AT(member) ((uint64_t)(uintptr_t) & (member))
#define IN(owner, member) (AT((owner).member) - AT(owner))
#define CODE 0x1000
#define SIZE_FIELD 20
#define BYTE_ARRAY_HELPER(header_bytes) (0xc0000000U | (header_bytes) << 16)

struct fake_heap fake;
static struct heap_layout layout;

static void define_classes(void)
{
	static const char *const names[FAKE_CLASSES] = {
		"",	      "p/A", "p/B", "[B", "java/lang/Class", "jdk/internal/vm/StackChunk",
		"p/Unloaded",
	};

	for (enum fake_class id = CLASS_A; id < FAKE_CLASSES; id++) {
		struct fake_klass *class = &fake.classes[id];

		*class = (struct fake_klass){
			.vtable = AT(fake.vtable),
			.helper = id == CLASS_CHUNK ? WORD_BYTES * 2 : FAKE_OBJECT_BYTES,
			.name = AT(class->length),
			.next = id + 1 < CLASS_UNLOADED ? AT(class[1]) : 0,
			.loader = AT(fake.loader),
			.length = (uint16_t)strlen(names[id]),
		};
		g_strlcpy(class->text, names[id], sizeof(class->text));
	}
	fake.classes[CLASS_BYTES].helper = BYTE_ARRAY_HELPER(layout.format.length_offset + 4);
	fake.vtable = CODE;
	fake.loaders = AT(fake.loader);
	fake.loader.classes = AT(fake.classes[CLASS_A]);
}

static void describe(enum fake_headers headers)
{
	const struct fake_klass *class = fake.classes;

	layout = (struct heap_layout){
		layout.process,
		layout.memory,
		.format = { headers == HEADERS_COMPACT, headers != HEADERS_PLAIN, AT(*class), 3,
			    headers == HEADERS_COMPACT ? 8
			    : headers == HEADERS_PLAIN ? 16
						       : 12,
			    3, SIZE_FIELD, SIZE_FIELD, 2, "int[]" },
		.classes = { IN(*class, helper), IN(*class, name), 0, sizeof(class->length), CODE,
			     1, AT(fake.loaders), 0, WORD_BYTES, IN(*class, next),
			     IN(*class, loader) },
		.tlabs = { AT(fake.threads), true, .next = IN(fake.thread, next),
			   .top = IN(fake.thread, top), .end = IN(fake.thread, end) },
		.activity = { AT(fake.in_pause), AT(fake.collections), AT(fake.safepoint_counter) },
		.max_bytes = sizeof(fake.memory),
		.address_mask = UINT64_MAX,
		.view_count = 1,
		.moves_old_regions = true,
		.region_count = FAKE_REGIONS,
		.table_at = AT(fake.table),
		.fields = { 0, IN(*fake.regions, top), IN(*fake.regions, tag),
			    IN(*fake.regions, version), IN(*fake.regions, marked_limit),
			    IN(*fake.regions, parsable_bottom) },
		.start = AT(fake.memory),
		.region_bytes = FAKE_REGION_BYTES,
		.describe = g1_region_describe,
		.bitmap_at = AT(fake.bitmap),
	};
}

struct heap_layout *fake_heap_reset(enum fake_headers headers)
{
	static struct process *self;

	if (!self) {
		self = process_open(getpid(), NULL);
		layout.process = process_for_many_reads(self);
		layout.memory = resident_open(self, NULL);
	}
	memset(&fake, 0, sizeof(fake));
	describe(headers);
	define_classes();
	fake.bitmap = AT(fake.bits_at);
	fake.bits_at = fake.other_bits_at = AT(fake.bits);
	fake.threads = AT(fake.thread);
	for (unsigned int i = 0; i < FAKE_REGIONS; i++) {
		fake.table[i] = AT(fake.regions[i]);
		fake.regions[i].bottom = fake.regions[i].top = fake.regions[i].marked_limit =
			fake.regions[i].parsable_bottom = AT(fake.memory[i]);
	}
	return &layout;
}

void fake_put(unsigned int region, unsigned int object, enum fake_class class)
{
	const struct object_format *format = &layout.format;
	uint8_t *header = fake.memory[region] + (size_t)object * FAKE_OBJECT_BYTES;
	uint64_t narrow = (AT(fake.classes[class]) - format->class_base) >> format->class_shift;
	uint64_t words[] = { format->is_compact ? narrow << 42 | 1 : 1,
			     format->is_compressed ? narrow : AT(fake.classes[class]), 0, 0 };
	/* Each gives FAKE_OBJECT_BYTES. A chunk has a word of bitmap after its frames. */
	uint32_t length = FAKE_OBJECT_BYTES - format->length_offset - 4 - 1;
	uint32_t size = class == CLASS_CHUNK ? 1 : FAKE_OBJECT_BYTES / WORD_BYTES;

	memcpy(header, words, sizeof(words));
	memcpy(header + format->length_offset, &length, sizeof(length));
	memcpy(header + SIZE_FIELD, &size, sizeof(size));
}

uint64_t fake_fill(unsigned int region, enum fake_tag tag, enum fake_class class)
{
	for (unsigned int i = 0; i < FAKE_OBJECTS; i++)
		fake_put(region, i, class);
	fake.regions[region].tag = tag;
	fake.regions[region].top = fake.regions[region].bottom + FAKE_REGION_BYTES;
	return fake.regions[region].bottom;
}
