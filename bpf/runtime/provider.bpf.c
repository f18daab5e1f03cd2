/* The `gctrace` provider of probes.h. Probes share a program, which is then verified once. */
#include "abi/provider.h"
#include "core/core.h"

#define DOMAINS_FOR_ONE_TARGET 128
#define EVACUATION_HEAD_SIZE offsetof(struct gctrace_evacuation, cset_regions)
#define MAX_STRUCT_SIZE 4096

_Static_assert(sizeof(struct gctrace_evacuation) ==
		       EVACUATION_HEAD_SIZE + GCTRACE_EVACUATION_FIELD_COUNT * sizeof(__u64),
	       "the struct follows enum gctrace_evacuation_field");

struct hit {
	__u64 now_ns;
	__u64 probe;
	__u64 arguments[PROVIDER_MAX_ARGUMENTS];
};

/* What has been seen since the attach, to tell an end without a begin from a late arrival. */
struct domain {
	__u64 first_gc_id;
	__u64 status_since_ns;
	__u32 status;
	bool had_pause;
	bool had_collection;
};

HASH_MAP(provider_domains, struct pause_key, struct domain, DOMAINS_FOR_ONE_TARGET);

static const struct domain new_domain;

static __always_inline struct domain *domain_of(struct target_slot *target, __u64 domain)
{
	struct pause_key key = { .target = target->id, .domain = domain };

	return entry_within_quota(&provider_domains, &key, &new_domain,
				  &ADAPTER_STATE(target, struct provider_state)->domains_used,
				  DOMAINS_FOR_ONE_TARGET);
}

static __always_inline struct target_slot *read_hit(struct pt_regs *ctx, struct hit *hit)
{
	struct target_slot *target = usdt_target(ctx);

	if (!target)
		return NULL;
	hit->now_ns = bpf_ktime_get_ns();
	hit->probe = usdt_argument(ctx);
	/* One that the site lacks is 0. */
	for (int i = 0; i < PROVIDER_MAX_ARGUMENTS; i++)
		hit->arguments[i] = usdt_value(ctx, i);
	return target;
}

/* The result is left in `*text`, which held the address. */
static __always_inline __u64 name_at(struct target_slot *target, __u64 *text)
{
	if (*text)
		name_intern(target, *text, text);
	return *text;
}

static __always_inline void set_known(struct open_collection *collection, __u32 figure, __u64 value)
{
	if (value != GCTRACE_UNKNOWN)
		collection_set(collection, figure, value);
}

static __always_inline int on_pause_begin(struct target_slot *target, struct hit *hit)
{
	__u64 domain = hit->arguments[0], gc_id = hit->arguments[2];

	pause_begin(target, domain, hit->now_ns, name_at(target, &hit->arguments[1]),
		    gc_id != GCTRACE_NOT_GC);
	if (gc_id < GCTRACE_NOT_GC && pause_find(target, domain))
		pause_works_for(target, domain, gc_id);
	return 0;
}

static __always_inline int on_pause_end(struct target_slot *target, const struct hit *hit)
{
	struct domain *seen = domain_of(target, hit->arguments[0]);

	if (seen && seen->had_pause && !pause_find(target, hit->arguments[0]))
		return lose(target, LOSS_UNBALANCED);
	if (seen)
		seen->had_pause = true;
	return pause_end(target, hit->arguments[0], hit->now_ns);
}

SEC("usdt")
int provider_pause(struct pt_regs *ctx)
{
	struct hit hit;
	struct target_slot *target = read_hit(ctx, &hit);

	if (!target)
		return 0;
	if (hit.probe == PROVIDER_PAUSE_BEGIN)
		return on_pause_begin(target, &hit);
	if (hit.probe == PROVIDER_PAUSE_REACHED)
		return pause_reached(target, hit.arguments[0], hit.now_ns);
	return on_pause_end(target, &hit);
}

static __always_inline int on_collection_begin(struct target_slot *target, struct hit *hit)
{
	__u64 domain = hit->arguments[0], gc_id = hit->arguments[1];
	struct domain *seen = domain_of(target, domain);
	struct open_collection *collection;
	struct open_pause *pause;

	if (seen && !seen->had_collection) {
		seen->first_gc_id = gc_id;
		seen->had_collection = true;
	}
	if (collection_find(target, domain, gc_id))
		return lose(target, LOSS_UNBALANCED);
	collection_begin(target, domain, gc_id, hit->now_ns);
	collection = collection_find(target, domain, gc_id);
	if (!collection)
		return 0;
	if (hit->arguments[2] >> 32 == 0)
		collection->event.kind = hit->arguments[2];
	collection->event.cause = name_at(target, &hit->arguments[3]);
	set_known(collection, FIGURE_HEAP_BEFORE, hit->arguments[4]);
	collection->event.concurrent = hit->arguments[5] & GCTRACE_CONCURRENT;

	pause = pause_find(target, domain);
	if (!pause)
		return 0;
	if (!collection->event.concurrent) {
		pause->event.gc = true;
		pause_works_for(target, domain, gc_id);
	}
	/* The pause may have named it before it was open. */
	if (pause->event.gc_count && pause->event.gc_ids[0] == gc_id)
		collection->in_pause = true;
	return 0;
}

/* One that is older than any begun since the attach is opened here, as partial. */
static __always_inline struct open_collection *collection_of(struct target_slot *target,
							     __u64 domain, __u64 gc_id)
{
	struct open_collection *collection = collection_find(target, domain, gc_id);
	struct domain *seen;

	if (collection)
		return collection;
	seen = domain_of(target, domain);
	if (!seen || (seen->had_collection && gc_id >= seen->first_gc_id)) {
		lose(target, seen ? LOSS_UNBALANCED : LOSS_MAP_FULL);
		return NULL;
	}
	collection_begin(target, domain, gc_id, 0);
	return collection_find(target, domain, gc_id);
}

struct copying {
	struct target_slot *target;
	struct open_collection *collection;
	__u64 address;
};

static long copy_field(__u64 index, struct copying *copying)
{
	struct figures *figures = &copying->collection->event.figures;
	__u64 value;

	barrier_var(index);
	if (index >= GCTRACE_EVACUATION_FIELD_COUNT)
		return 1;
	if (!READ_USER(&value, copying->address + index * sizeof(value))) {
		lose(copying->target, LOSS_BAD_POINTER);
		return 1;
	}
	if (value != GCTRACE_UNKNOWN) {
		figures->values[FIGURE_EVACUATION + index] = value;
		figures->known |= 1ULL << (FIGURE_EVACUATION + index);
	}
	return 0;
}

/* A struct of another size is counted, and the fields that both sides have are kept. */
static __always_inline int on_evacuation(struct target_slot *target, const struct hit *hit)
{
	struct copying copying = { target, NULL, hit->arguments[1] + EVACUATION_HEAD_SIZE };
	struct {
		__u64 size;
		__u64 gc_id;
	} head;
	__u64 fields;

	if (!READ_USER(&head, hit->arguments[1]))
		return lose(target, LOSS_BAD_POINTER);
	if (head.size != sizeof(struct gctrace_evacuation))
		lose(target, LOSS_STRUCT_SIZE);
	if (head.size < EVACUATION_HEAD_SIZE || head.size > MAX_STRUCT_SIZE)
		return 0;
	copying.collection = collection_of(target, hit->arguments[0], head.gc_id);
	fields = (head.size - EVACUATION_HEAD_SIZE) / sizeof(__u64);
	/* clang would leave junk above the 32 bits of the count, and the kernel looks at all 64. */
	barrier_var(fields);
	if (copying.collection)
		short_loop(fields, GCTRACE_EVACUATION_FIELD_COUNT, copy_field, &copying);
	return 0;
}

static __always_inline int within_collection(struct target_slot *target, struct hit *hit)
{
	struct open_collection *collection =
		collection_of(target, hit->arguments[0], hit->arguments[1]);
	bool concurrent = hit->arguments[3] & GCTRACE_CONCURRENT;

	if (!collection)
		return 0;
	if (hit->probe == PROVIDER_PHASE_END)
		return phase_end(target, collection, hit->now_ns);
	if (hit->probe == PROVIDER_PHASE_BEGIN) {
		collection->event.concurrent |= concurrent;
		return phase_begin(target, collection, name_at(target, &hit->arguments[2]),
				   concurrent, hit->now_ns);
	}
	set_known(collection, FIGURE_HEAP_AFTER, hit->arguments[2]);
	return collection_end(target, collection, hit->now_ns);
}

static __always_inline int on_status_change(struct target_slot *target, const struct hit *hit)
{
	struct domain *seen = domain_of(target, hit->arguments[0]);
	__u64 from = hit->arguments[1], to = hit->arguments[2], since_ns = 0;

	if ((from | to) >> 32)
		return lose(target, LOSS_BAD_VALUE);
	if (!seen)
		return lose(target, LOSS_MAP_FULL);
	if (seen->status == from)
		since_ns = seen->status_since_ns;
	seen->status = to;
	seen->status_since_ns = hit->now_ns;
	return status_report(target, from, to, since_ns, hit->now_ns);
}

/* Sets the start of what ends now. False if it would be before the machine was started. */
static __always_inline bool start_of(const struct hit *hit, __u64 duration_ns, __u64 *start_ns)
{
	*start_ns = hit->now_ns - (duration_ns == GCTRACE_UNKNOWN ? 0 : duration_ns);
	return *start_ns <= hit->now_ns;
}

static __always_inline int on_stall(struct target_slot *target, struct hit *hit)
{
	__u64 start_ns, bytes = hit->arguments[2];

	if (!start_of(hit, hit->arguments[1], &start_ns))
		return lose(target, LOSS_BAD_VALUE);
	return stall_report(target, name_at(target, &hit->arguments[0]), start_ns,
			    hit->arguments[1], bytes == GCTRACE_UNKNOWN ? 0 : bytes);
}

static __always_inline int on_jvmti_event(struct target_slot *target, const struct hit *hit)
{
	struct jvmti_event event = {
		.header = { .start_ns = hit->now_ns, .duration_ns = UNKNOWN_NS },
		.event = hit->arguments[0],
		.phase = hit->arguments[1],
		.thread_state = hit->arguments[2],
		.error = hit->arguments[3],
	};

	return event_wanted(target, 0) ? event_send(target, EVENT_ADAPTER, &event, sizeof(event))
				       : 0;
}

SEC("usdt")
int provider_activity(struct pt_regs *ctx)
{
	struct hit hit;
	struct target_slot *target = read_hit(ctx, &hit);

	if (!target)
		return 0;
	switch (hit.probe) {
	case PROVIDER_COLLECTION_BEGIN:
		return on_collection_begin(target, &hit);
	case PROVIDER_EVACUATION:
		return on_evacuation(target, &hit);
	case PROVIDER_STATUS_CHANGE:
		return on_status_change(target, &hit);
	case PROVIDER_STALL:
		return on_stall(target, &hit);
	case PROVIDER_JVMTI_EVENT:
		return on_jvmti_event(target, &hit);
	default:
		return within_collection(target, &hit);
	}
}

SEC("usdt")
int provider_compile(struct pt_regs *ctx)
{
	struct compile_event event = {};
	struct hit hit;
	struct target_slot *target = read_hit(ctx, &hit);
	const char *method;
	long length = 0;

	if (!target)
		return 0;
	if (hit.arguments[1] >> 32 || (hit.arguments[2] | hit.arguments[3]) >> 16 ||
	    !start_of(&hit, hit.arguments[4], &event.header.start_ns))
		return lose(target, LOSS_BAD_VALUE);
	method = (const char *)hit.arguments[0];
	if (method)
		length = bpf_probe_read_user_str(event.method, sizeof(event.method), method);
	if (length < 0)
		lose(target, LOSS_BAD_POINTER);
	if (length == sizeof(event.method) && (__u8)read_user_u64((__u64)method + length - 1))
		lose(target, LOSS_NAME_TOO_LONG);
	event.result = hit.arguments[1];
	event.role = hit.arguments[2];
	event.tier = hit.arguments[3];
	event.header.duration_ns = hit.arguments[4];
	return compile_report(target, &event);
}
