/*
 * The pools around a collection. Each memory manager keeps them for its GarbageCollectorMXBean, in
 * a GCStatInfo, whether or not anyone asks. It has two, and swaps them as a collection ends.
 */
#include "runtime/hotspot/gc_parts.h"

/* In a manager. The current one has the index 0 between collections. */
struct stat_pointers {
	__u64 last;
	__u64 lock;
	__u64 current;
};

struct stat_info {
	__u64 index;
	__u64 start_time;
	__u64 end_time;
	__u64 before; /* arrays of struct usage */
	__u64 after;
	__u32 pool_count;
};

struct usage {
	__u64 initial;
	__u64 used;
	__u64 committed;
	__u64 max;
};

struct pool_walk {
	const struct hotspot_gc *gc;
	struct pool_uses *pools;
	struct stat_info stat;
	bool senseless;
};

static long read_pool(__u64 pool, struct pool_walk *walk)
{
	struct usage before, after;
	__u64 number, offset;

	barrier_var(pool);
	if (pool >= GCTRACE_POOL_COUNT)
		return 1;
	number = walk->gc->pool_numbers[pool];
	if (!number)
		return 0;
	offset = (number - 1) * sizeof(struct usage);
	if (number > walk->stat.pool_count || !READ_USER(&before, walk->stat.before + offset) ||
	    !READ_USER(&after, walk->stat.after + offset) ||
	    (pool != GCTRACE_POOL_METASPACE &&
	     (before.used | after.used) > 4 * walk->gc->heap_max_bytes)) {
		walk->senseless = true;
		return 1;
	}
	walk->pools->of[pool] = (struct pool_use){ before.used, after.used, after.max };
	walk->pools->known |= 1ULL << pool;
	return 0;
}

/*
 * G1's old pool includes the humongous objects. It counts their regions whole, except on JDK 8:
 * there the number of old regions bounds the rest.
 */
static __always_inline __u64 without_humongous(const struct hotspot_g1 *g1, __u64 pool_bytes,
					       __u64 old_bytes, __u64 humongous_bytes)
{
	if (g1->humongous_bytes_at)
		return pool_bytes < old_bytes ? pool_bytes : old_bytes;
	return pool_bytes > humongous_bytes ? pool_bytes - humongous_bytes : 0;
}

/* Returns the old pool's growth without them, or a negative number if that is not known. */
static __always_inline __s64 split_humongous(const struct hotspot_g1 *g1, struct pool_uses *pools)
{
	struct pool_use *old = &pools->of[GCTRACE_POOL_OLD];
	__u64 before = g1->before.humongous, after = g1->after.humongous;
	__s64 growth = (__s64)(old->after - old->before);

	pools->of[GCTRACE_POOL_HUMONGOUS] = (struct pool_use){ before, after, NO_MAXIMUM };
	pools->known |= 1ULL << GCTRACE_POOL_HUMONGOUS;
	old->before = without_humongous(g1, old->before, g1->before.old, before);
	old->after = without_humongous(g1, old->after, g1->after.old, after);
	if (before == after)
		return growth;
	return g1->humongous_bytes_at ? -1 : (__s64)(old->after - old->before);
}

/* CMS publishes a cycle's pools when it has swept. The cycle goes on for a while after that. */
static __always_inline bool cycle_is_unpublished(const struct hotspot_gc *gc)
{
	struct stat_pointers stats;

	return gc->cycle_stat_at && READ_USER(&stats, gc->cycle_stat_at) &&
	       read_user_u64(stats.current);
}

int gc_pools_read(struct target_slot *target, struct open_collection *collection, __u64 tracer,
		  enum pools_moment moment)
{
	struct stat_pointers stats;
	struct pool_walk walk = {};
	struct hotspot_gc *gc;
	__s64 growth;

	barrier_var(tracer);
	if (!target || !collection || tracer >= MAX_TRACERS)
		return 0;
	gc = gc_of(target);
	/* G1's regions must have been counted as it began. */
	if (gc->broken[GC_PART_POOLS] || !gc->tracers[tracer].stat_at ||
	    (gc->g1.region_bytes && !collection_has(collection, FIGURE_HEAP_BEFORE)) ||
	    !READ_USER(&stats, gc->tracers[tracer].stat_at))
		return true;
	if (moment == POOLS_IF_PUBLISHED && read_user_u64(stats.current))
		return false;
	if (!READ_USER(&walk.stat, moment == POOLS_BEING_PUBLISHED ? stats.current : stats.last))
		return true;
	walk.gc = gc;
	walk.pools = &collection->event.pools;
	short_loop(GCTRACE_POOL_COUNT, GCTRACE_POOL_COUNT, read_pool, &walk);
	if (walk.senseless) {
		collection->event.pools.known = 0;
		gc_part_disable(target, GC_PART_POOLS);
		return true;
	}
	growth = (__s64)(collection->event.pools.of[GCTRACE_POOL_OLD].after -
			 collection->event.pools.of[GCTRACE_POOL_OLD].before);
	if (gc->g1.region_bytes)
		growth = split_humongous(&gc->g1, &collection->event.pools);
	if (collection->event.kind == GCTRACE_KIND_YOUNG && growth >= 0) {
		collection_set(collection, FIGURE_PROMOTED_BYTES, growth);
		if (cycle_is_unpublished(gc))
			gc->promoted_in_cycle += growth;
	}
	return true;
}
