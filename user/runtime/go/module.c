#include "runtime/go/module.h"

#define MAX_SEARCHED_BYTES (256 << 20)
#define WINDOW_WORDS 8192
#define MAX_TABLE_HEADER_SIZE 128

struct slice {
	uint64_t address, length, capacity;
};

/* How runtime.moduledata begins. The first five slices are the parts of the table. */
struct moduledata {
	uint64_t table;
	struct slice names, units, files, values, functions, index;
	uint64_t buckets;
	uint64_t lowest_pc, highest_pc;
	uint64_t text, text_end;
};

#define MODULEDATA_WORDS (sizeof(struct moduledata) / sizeof(uint64_t))

/* A breakpoint is placed by `text`, so the file's own table must bear it out at both ends. */
static bool is_moduledata(const struct image *image, const struct moduledata *data)
{
	uint32_t first_entry, last_entry;
	uint64_t offset;

	return data->names.address > data->table &&
	       data->names.address - data->table <= MAX_TABLE_HEADER_SIZE &&
	       data->functions.address > data->names.address &&
	       data->index.address == data->functions.address && data->index.length &&
	       image_code_offset(image, data->text, &offset) &&
	       image_read(image, data->index.address, &first_entry, sizeof(first_entry)) &&
	       image_read(image, data->index.address + (data->index.length - 1) * sizeof(uint64_t),
			  &last_entry, sizeof(last_entry)) &&
	       data->lowest_pc == data->text + first_entry &&
	       data->highest_pc >= data->text + last_entry && data->highest_pc <= data->text_end;
}

bool go_module_find(const struct process *process, const struct image *image,
		    struct go_module *module)
{
	g_autofree uint64_t *words = g_new(uint64_t, WINDOW_WORDS);
	uint64_t start, size;

	/* It has a section of its own from Go 1.26. */
	if (!image_section(image, ".go.module", &start, &size) &&
	    !image_section(image, ".noptrdata", &start, &size))
		return false;

	uint64_t total = MIN(size, MAX_SEARCHED_BYTES) / sizeof(*words);

	for (uint64_t at = 0; at < total; at += WINDOW_WORDS - MODULEDATA_WORDS) {
		size_t count = MIN(WINDOW_WORDS, total - at);

		if (!process_read(process, start + at * sizeof(*words), words,
				  count * sizeof(*words)))
			return false;
		for (size_t i = 0; i + MODULEDATA_WORDS <= count; i++) {
			const struct moduledata *data = (const void *)&words[i];

			if (!is_moduledata(image, data))
				continue;
			module->table = data->table;
			module->table_size =
				data->functions.address + data->functions.length - data->table;
			module->text = data->text;
			return true;
		}
	}
	return false;
}
