#include "heap.h"

#include <stdbool.h>
#include <string.h>

#define REGIONS 256
/* Half of the heap is kept free, so that evacuation always has room. */
#define REGIONS_FOR_THE_PROGRAM (REGIONS / 2 - 4)
#define DENSE_BYTES (REGION_BYTES / 4 * 3)

enum age {
	YOUNG,
	SURVIVOR,
	OLD,
	AGES
};

static struct region {
	uint64_t used_bytes; /* 0 if it is free */
	uint64_t live_bytes;
	enum age age;
	bool humongous;
	bool chosen;
} regions[REGIONS], *filling[AGES];

static _Alignas(struct object) char memory[REGIONS][REGION_BYTES];
static unsigned int regions_used;
struct object *roots[ROOTS];

static struct region *region_of(const struct object *object)
{
	return &regions[((const char *)object - memory[0]) / REGION_BYTES];
}

static struct object *place(enum age age, size_t bytes)
{
	bool humongous = bytes > REGION_BYTES / 2;
	struct region *region = filling[age];

	if (humongous || !region || region->used_bytes + bytes > REGION_BYTES) {
		for (region = regions; region->used_bytes; region++)
			continue;
		*region = (struct region){ .age = age, .humongous = humongous };
		regions_used++;
		if (!humongous)
			filling[age] = region;
	}
	region->used_bytes += bytes;
	return (struct object *)&memory[region - regions][region->used_bytes - bytes];
}

struct object *heap_allocate(size_t bytes)
{
	struct object *object = regions_used < REGIONS_FOR_THE_PROGRAM ? place(YOUNG, bytes) : NULL;

	if (object)
		*object = (struct object){ .bytes = bytes };
	return object;
}

uint64_t heap_used_bytes(void)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < REGIONS; i++)
		bytes += regions[i].used_bytes;
	return bytes;
}

void heap_clear_marks(void)
{
	for (size_t i = 0; i < REGIONS; i++)
		regions[i].live_bytes = 0;
}

void heap_mark(struct object *object, uint64_t gc_id)
{
	for (; object && object->marked_in != gc_id; object = object->next) {
		object->marked_in = gc_id;
		region_of(object)->live_bytes += object->bytes;
	}
}

static void release(struct region *region)
{
	*region = (struct region){ 0 };
	regions_used--;
}

static void age_in_place(struct region *region, struct gctrace_evacuation *figures)
{
	if (region->age == OLD || ++region->age != OLD)
		return;
	if (region->humongous) {
		figures->regions_promoted_humongous++;
		return;
	}
	figures->regions_promoted_regular++;
	figures->regular_promoted_garbage += region->used_bytes - region->live_bytes;
	figures->regular_promoted_free += REGION_BYTES - region->used_bytes;
}

void heap_choose(struct gctrace_evacuation *figures)
{
	memset(filling, 0, sizeof(filling));
	for (struct region *region = regions; region < regions + REGIONS; region++) {
		if (!region->used_bytes)
			continue;
		if (!region->live_bytes) {
			figures->regions_immediate++;
			figures->immediate_bytes += region->used_bytes;
			release(region);
		} else if (region->humongous || region->live_bytes >= DENSE_BYTES) {
			age_in_place(region, figures);
		} else {
			region->chosen = true;
			figures->cset_regions++;
			figures->cset_used_before += region->used_bytes;
		}
	}
}

static struct object *move(struct object *object, struct gctrace_evacuation *figures)
{
	unsigned long long *const collected[AGES] = { &figures->collected_young,
						      &figures->collected_promoted,
						      &figures->collected_old };
	enum age age = region_of(object)->age;

	if (!object->moved_to) {
		object->moved_to = memcpy(place(age == YOUNG ? SURVIVOR : OLD, object->bytes),
					  object, object->bytes);
		*collected[age] += object->bytes;
		figures->cset_used_after += object->bytes;
	}
	return object->moved_to;
}

void heap_evacuate(struct gctrace_evacuation *figures)
{
	for (size_t i = 0; i < ROOTS; i++)
		for (struct object **link = &roots[i]; *link; link = &(*link)->next)
			if (region_of(*link)->chosen)
				*link = move(*link, figures);
}

void heap_release(struct gctrace_evacuation *figures)
{
	for (struct region *region = regions; region < regions + REGIONS; region++)
		if (region->chosen)
			release(region);
	figures->free_regions = REGIONS - regions_used;
}
