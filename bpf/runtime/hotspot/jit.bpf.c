/* HotSpot's compilations. These run on its compiler threads, which no pause waits for. */
#include "abi/hotspot.h"
#include "core/core.h"

#define MAX_COMPILER_THREADS 128
#define MAX_TROUBLED_METHODS 2048
#define SEEN_GROUPS 1024
#define SEEN_IN_A_GROUP 60
#define TOP_TIER 4
#define UNKNOWN_TIER 0

#define NAME_ROOM (METHOD_NAME_SIZE - sizeof("::"))
/* What a method's own name may take however long its class's is. */
#define METHOD_SHARE 100

/* Most runs have no --jit, so these maps take their memory as they fill. */
#define GROWING_MAP(name, value_type, entries)                                                     \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_HASH);                                                   \
		__uint(map_flags, BPF_F_NO_PREALLOC);                                              \
		__uint(max_entries, entries);                                                      \
		__type(key, struct jit_key);                                                       \
		__type(value, value_type);                                                         \
	} name SEC(".maps")

struct compilation {
	__u64 task;
	__u64 identity; /* tells overloads, and entries into a running loop, apart */
	__u64 name_hash;
	__u64 read_at;
	__u64 write_at;
	struct compile_event event;
	/* As the JVM has it. Twice the size, so that the verifier sees any piece fit anywhere. */
	__u8 raw_name[2 * METHOD_NAME_SIZE];
};

/* A set of hashes, in groups so that an empty one costs little. */
struct seen_group {
	__u64 count;
	__u64 hashes[SEEN_IN_A_GROUP];
};

GROWING_MAP(jit_compiling, struct compilation, MAX_COMPILER_THREADS); /* by thread */
LIVES_IN_HASH(struct compilation, jit_compiling)
GROWING_MAP(jit_seen, struct seen_group, SEEN_GROUPS);
GROWING_MAP(jit_troubled, struct troubled_method, MAX_TROUBLED_METHODS); /* by name */

/* The first value of any of them. */
static const struct compilation zeroes;

struct text {
	__u64 address;
	__u64 length;
};

static __always_inline struct hotspot_jit *jit_of(struct target_slot *target)
{
	return &ADAPTER_STATE(target, struct hotspot_state)->jit;
}

static __always_inline __u64 mix(__u64 hash, __u64 value)
{
	hash = (hash ^ value) * 0xff51afd7ed558ccdULL;
	return hash ^ hash >> 32;
}

static __always_inline struct jit_key thread_key(const struct target_slot *target)
{
	return (struct jit_key){ .target = target->id, .id = (__u32)bpf_get_current_pid_tgid() };
}

static __always_inline __u8 *raw_at(struct compilation *compilation, __u64 index)
{
	barrier_var(index);
	return &compilation->raw_name[index & (METHOD_NAME_SIZE - 1)];
}

/* Copies a text to `at`, ending it with dots if it is longer than `room`. */
static __always_inline bool copy_text(struct compilation *compilation, __u64 at, struct text text,
				      __u64 room)
{
	__u64 size = room;

	barrier_var(size);
	if (bpf_probe_read_user(raw_at(compilation, at), size & (METHOD_NAME_SIZE - 1),
				(const void *)text.address))
		return false;
	if (text.length > room)
		__builtin_memcpy(raw_at(compilation, at + room - 3), "...", 3);
	return true;
}

/* One step from the JVM's inner spelling to that of its logs, in standard UTF-8. */
static long respell(__u64 step __attribute__((unused)), struct compilation **context)
{
	struct compilation *compilation = refind(*context);

	if (!compilation)
		return 1;

	const __u8 *in = raw_at(compilation, compilation->read_at);
	__u64 write_at = compilation->write_at;
	__u8 first = in[0];
	char *out;

	if (!first || write_at >= METHOD_NAME_SIZE - 1)
		return 1;
	out = &compilation->event.method[write_at];
	if (first == 0xed && (in[1] & 0xf0) == 0xa0 && in[3] == 0xed && (in[4] & 0xf0) == 0xb0 &&
	    write_at < METHOD_NAME_SIZE - 4) {
		__u32 point = 0x10000 + ((in[1] & 0xf) << 16 | (in[2] & 0x3f) << 10 |
					 (in[4] & 0xf) << 6 | (in[5] & 0x3f));

		out[0] = (char)(0xf0 | point >> 18);
		out[1] = (char)(0x80 | (point >> 12 & 0x3f));
		out[2] = (char)(0x80 | (point >> 6 & 0x3f));
		out[3] = (char)(0x80 | (point & 0x3f));
		compilation->name_hash = mix(compilation->name_hash, point);
		compilation->read_at += 6;
		compilation->write_at += 4;
		return 0;
	}
	if (first == '/')
		first = '.';
	else if (first == '+' && in[1] == '0' && in[2] == 'x') /* a hidden class's suffix */
		first = '/';
	out[0] = (char)first;
	compilation->name_hash = mix(compilation->name_hash, first);
	compilation->read_at++;
	compilation->write_at++;
	return 0;
}
LONG_LOOP(respell)

static __always_inline void set_name(struct target_slot *target, struct compilation *compilation,
				     struct text class, struct text method)
{
	__u64 method_room =
		class.length < NAME_ROOM - METHOD_SHARE ? NAME_ROOM - class.length : METHOD_SHARE;
	__u64 class_room;

	if (method_room > method.length)
		method_room = method.length;
	class_room =
		class.length < NAME_ROOM - method_room ? class.length : NAME_ROOM - method_room;
	if (!class.length || !method.length || !copy_text(compilation, 0, class, class_room) ||
	    !copy_text(compilation, class_room + 2, method, method_room)) {
		lose(target, LOSS_BAD_POINTER);
		return;
	}
	__builtin_memcpy(raw_at(compilation, class_room), "::", 2);

	LOOP_CONTEXT(struct compilation *, context);

	if (!context) {
		lose(target, LOSS_MAP_FULL);
		return;
	}
	*context = compilation;
	long_loop(METHOD_NAME_SIZE, METHOD_NAME_SIZE, respell, context);
}

static __always_inline struct compilation *begin(struct target_slot *target, __u32 tier)
{
	struct jit_key key = thread_key(target);
	__u32 *used = &jit_of(target)->compiling_used;
	struct compilation *compilation;

	entry_remove(&jit_compiling, &key, used);
	compilation = entry_within_quota(&jit_compiling, &key, &zeroes, used, MAX_COMPILER_THREADS);
	if (!compilation) {
		lose(target, LOSS_MAP_FULL);
		return NULL;
	}
	compilation->event.header.start_ns = bpf_ktime_get_ns();
	compilation->event.tier = tier;
	if (tier > 1)
		compilation->event.role = tier == TOP_TIER ? GCTRACE_JIT_USE : GCTRACE_JIT_GENERATE;
	return compilation;
}

/* Whether this very code was made before, while the JVM was traced. Remembers it if not. */
static __always_inline bool seen_before(struct target_slot *target,
					const struct compilation *compilation)
{
	__u64 hash =
		mix(mix(compilation->name_hash, compilation->identity), compilation->event.tier);
	struct jit_key key = { .target = target->id, .id = hash % SEEN_GROUPS };
	struct seen_group *group;
	__u64 index;

	if (!bpf_map_lookup_elem(&jit_seen, &key))
		bpf_map_update_elem(&jit_seen, &key, &zeroes, BPF_NOEXIST);
	group = bpf_map_lookup_elem(&jit_seen, &key);
	if (!group)
		return lose(target, LOSS_MAP_FULL);
	for (__u32 i = 0; i < SEEN_IN_A_GROUP; i++)
		if (group->hashes[i] == hash)
			return true;
	index = fetch_and_add(target, &group->count, 1);
	if (index >= SEEN_IN_A_GROUP)
		return lose(target, LOSS_MAP_FULL);
	group->hashes[index] = hash;
	return false;
}

static __always_inline int count_trouble(struct target_slot *target,
					 const struct compilation *compilation, bool success)
{
	struct jit_key key = { .target = target->id, .id = compilation->name_hash };
	/* Recompiled methods are many, and leave room for those that fail. */
	__u32 quota = MAX_TROUBLED_METHODS - (success ? MAX_TROUBLED_METHODS / 8 : 0);
	struct troubled_method *method = entry_within_quota(&jit_troubled, &key, &zeroes,
							    &jit_of(target)->troubled_used, quota);

	if (!method)
		return lose(target, LOSS_MAP_FULL);
	bpf_probe_read_kernel(method->name, sizeof(method->name), compilation->event.method);
	atomic_add(success ? &method->recompiled : &method->failed, 1);
	return 0;
}

/* `success` is the JVM's bool, so any other value shows that it was misread. */
static __always_inline int end(struct target_slot *target, struct compilation *compilation,
			       __u8 success)
{
	struct compile_event *event = &compilation->event;
	struct jit_key key = thread_key(target);

	event->header.duration_ns = bpf_ktime_get_ns() - event->header.start_ns;
	event->result = success ? GCTRACE_JIT_SUCCESS : GCTRACE_JIT_FAILURE;
	if (success > 1) {
		lose(target, LOSS_BAD_VALUE);
	} else {
		compile_report(target, event);
		if (event->method[0] && (!success || seen_before(target, compilation)))
			count_trouble(target, compilation, success);
	}
	entry_remove(&jit_compiling, &key, &jit_of(target)->compiling_used);
	return 0;
}

/* NULL for one that began before the attach. */
static __always_inline struct compilation *current_compilation(struct target_slot *target)
{
	struct jit_key key;

	if (!target)
		return NULL;
	key = thread_key(target);
	return bpf_map_lookup_elem(&jit_compiling, &key);
}

static __always_inline struct text symbol_text(const struct hotspot_methods *layout, __u64 symbol)
{
	__u16 length;

	return (struct text){ symbol + layout->symbol_body,
			      READ_USER(&length, symbol + layout->symbol_length) ? length : 0 };
}

static __always_inline void name_method(struct target_slot *target, struct compilation *compilation,
					__u64 method)
{
	const struct hotspot_methods *layout = &jit_of(target)->methods;
	__u64 constant = read_user_u64(method + layout->const_method);
	__u64 pool = read_user_u64(constant + layout->constants);
	__u64 class = read_user_u64(pool + layout->pool_holder);
	__u64 name = 0;
	__u16 index;

	if (READ_USER(&index, constant + layout->name_index))
		name = read_user_u64(pool + layout->pool_header_bytes + index * sizeof(__u64));
	set_name(target, compilation,
		 symbol_text(layout, read_user_u64(class + layout->class_name)),
		 symbol_text(layout, name));
}

SEC("uprobe")
int BPF_KPROBE(hotspot_compile_begin, __u64 task)
{
	struct target_slot *target = uprobe_target(ctx);
	struct compilation *compilation;
	const struct hotspot_jit *jit;
	__u32 tier, osr_bci;
	__u64 method;
	__u8 success;

	if (!target)
		return 0;
	jit = jit_of(target);
	if (!READ_USER(&method, task + jit->task_method) ||
	    !READ_USER(&tier, task + jit->task_tier) ||
	    !READ_USER(&osr_bci, task + jit->task_osr_bci) ||
	    !READ_USER(&success, task + jit->task_success))
		return lose(target, LOSS_BAD_POINTER);
	if (tier > TOP_TIER || success)
		return lose(target, LOSS_BAD_VALUE);
	compilation = begin(target, tier);
	if (!compilation)
		return 0;
	compilation->task = task;
	compilation->identity = mix(mix(0, method), osr_bci);
	name_method(target, compilation, method);
	return 0;
}

SEC("uprobe")
int hotspot_compile_end(struct pt_regs *ctx)
{
	struct target_slot *target = uprobe_target(ctx);
	struct compilation *compilation = current_compilation(target);
	__u8 success;

	if (!compilation)
		return 0;
	if (!READ_USER(&success, compilation->task + jit_of(target)->task_success))
		return lose(target, LOSS_BAD_POINTER);
	return end(target, compilation, success);
}

enum usdt_compile_argument {
	COMPILER_ARGUMENT = 0,
	CLASS_ARGUMENT = 2,
	METHOD_ARGUMENT = 4,
	SIGNATURE_ARGUMENT = 6,
	SUCCESS_ARGUMENT = 8,
};

static __always_inline struct text usdt_text(struct pt_regs *ctx, __u64 argument)
{
	long address, length;

	bpf_usdt_arg(ctx, argument, &address);
	bpf_usdt_arg(ctx, argument + 1, &length);
	return (struct text){ address, (__u16)length };
}

/* It names the compiler but not the tier, and C1 has three. */
SEC("usdt")
int hotspot_usdt_compile_begin(struct pt_regs *ctx)
{
	struct target_slot *target = usdt_target(ctx);
	struct compilation *compilation;
	char compiler[2];

	if (!target)
		return 0;
	if (!READ_USER(&compiler, usdt_text(ctx, COMPILER_ARGUMENT).address))
		return lose(target, LOSS_BAD_POINTER);
	compilation =
		begin(target, compiler[0] == 'C' && compiler[1] == '1' ? UNKNOWN_TIER : TOP_TIER);
	if (!compilation)
		return 0;
	compilation->identity = usdt_text(ctx, SIGNATURE_ARGUMENT).address;
	set_name(target, compilation, usdt_text(ctx, CLASS_ARGUMENT),
		 usdt_text(ctx, METHOD_ARGUMENT));
	return 0;
}

SEC("usdt")
int hotspot_usdt_compile_end(struct pt_regs *ctx)
{
	struct target_slot *target = usdt_target(ctx);
	struct compilation *compilation = current_compilation(target);
	long success;

	if (!compilation)
		return 0;
	if (bpf_usdt_arg(ctx, SUCCESS_ARGUMENT, &success))
		return lose(target, LOSS_BAD_POINTER);
	return end(target, compilation, success);
}
