/*
 * All that differs between kernels. bpf/ is compiled twice. The usual object takes what Linux 6.1
 * has. With PORTABLE it takes only what Linux 5.10 has, and needs no BTF in the kernel; the loader
 * turns to that one wherever the first does not load. The choice cannot wait until the load, since
 * an older verifier refuses some instructions even in dead code.
 *
 * The first half says what each name means. portable.bpf.c has the second half's functions.
 */
#ifndef GCTRACE_BPF_CORE_COMPAT_H
#define GCTRACE_BPF_CORE_COMPAT_H

#include "vmlinux.h"
#include CPU_HEADER

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

/* Many arguments here are types and names. NOLINTBEGIN(bugprone-macro-parentheses) */

#ifndef PORTABLE

/* ---- The kernel's tasks ---- */

#define current_task() bpf_get_current_task_btf()
/* READ_KERNEL(a, b, c) is a->b->c, where `a` is a task or was reached from one. */
#define READ_KERNEL(...) (___arrow(__VA_ARGS__))
#define READ_KERNEL_BITS(from, field) BPF_CORE_READ_BITFIELD(from, field)
#define task_state(task) ((task)->__state)
/* The state in which a task leaves its CPU. `told` is the last argument of sched_switch. */
#define leaving_state(task, told) (told)
/* Whether the freezer of cgroup v1 holds a task in this state. */
#define is_in_freezer(task, state) ((state)&TASK_FROZEN)
/* Whether the task's whole process is ending, and then its status, as from wait(). */
#define process_is_ending(task) ((task)->signal->flags & SIGNAL_GROUP_EXIT)
#define process_exit_status(task) ((task)->signal->group_exit_code)
/* Else they are in a red-black tree. */
#define mappings_are_in_maple_tree() true
/* The registers that were saved as it entered the kernel. */
#define registers_of(task) ((struct pt_regs___kernel *)bpf_task_pt_regs(task))

/* Puts the innermost functions of a sleeping task's kernel stack into words, if that can be had. */
static __always_inline void name_kernel_stack(struct task_struct *task, char *into, __u32 size)
{
	static const char format[] = "%ps %ps %ps %ps %ps";
	__u64 frames[5] = { 0 };

	if (bpf_get_task_stack(task, frames, sizeof(frames), 0) > 0)
		bpf_snprintf(into, size, format, frames, sizeof(frames));
}

/* A map with a value for each task that is given one. It may have room for only `most`. */
#define TASK_STORAGE(name, value_type, most)                                                       \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_TASK_STORAGE);                                           \
		__uint(map_flags, BPF_F_NO_PREALLOC);                                              \
		__type(key, int);                                                                  \
		__type(value, value_type);                                                         \
	} name SEC(".maps") __weak
/* Once for each such map. It may define a program of this name. */
#define FREE_WITH_TASK(program, map)
/* The first test spares most tasks the helper's call. */
#define task_value(map, task)                                                                      \
	((task)->bpf_storage ? bpf_task_storage_get(map, task, NULL, 0) : NULL)
/* A new one is all zeroes. */
#define task_value_or_new(map, task)                                                               \
	bpf_task_storage_get(map, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE)

/* ---- Kinds of program ---- */

#define HOOK(tracepoint) SEC("tp_btf/" tracepoint)

/* User space runs it for each of some tasks, and then with none: see trace/tasks.h. */
#define TASK_PROGRAM(name) SEC("iter/task") int name(struct bpf_iter__task *ctx)
#define visited_task(ctx) ((ctx)->task)
#define visit_write(ctx, data, size) bpf_seq_write((ctx)->meta->seq, data, size)

#define probe_cookie(ctx) bpf_get_attach_cookie(ctx)

/* ---- Atomics. `target` is charged with a loss if a word cannot be had. ---- */

#define atomic_add(word, amount) ((void)__sync_fetch_and_add(word, amount))
/* Returns what it was before, though perhaps with what others have added since. */
#define add_and_look(word, amount) __sync_fetch_and_add(word, amount)
#define fetch_and_add(target, word, amount) __sync_fetch_and_add(word, amount)
#define set_bits(target, word, bits) ((void)__sync_fetch_and_or(word, bits))
#define swap_if_equal(target, word, old, new) (__sync_val_compare_and_swap(word, old, new) == (old))
/*
 * Makes the largest of an array's words at least `value`. Each failed try means that another thread
 * has raised it, so a few are plenty.
 */
#define raise_maximum(target, words, value)                                                        \
	for (int try_ = 0; try_ < 4; try_++) {                                                     \
		__u64 seen_ = *(volatile __u64 *)(words);                                          \
		if ((value) <= seen_ || swap_if_equal(target, words, seen_, value))                \
			break;                                                                     \
	}
/* Whoever sees this store sees all those before it. */
#define store_last(word, value) ((void)__sync_lock_test_and_set(word, value))
#define try_lock(word) (!__sync_lock_test_and_set(word, 1))
#define unlock(word) store_last(word, 0)

/* ---- Functions that the verifier goes through once ---- */

/*
 * Any function that is not static is such a one here. These two declare and define one that must
 * be so on every kernel, as its callers would take too many steps to verify otherwise.
 */
#define DECLARE_GLOBAL(name, ...) int name(__VA_ARGS__)
#define GLOBAL(name, ...) int name(__VA_ARGS__)
/* Each type that those take a pointer to needs one of these, to say where such values live. */
#define LIVES_IN_ARRAY(type, ...)
#define LIVES_IN_HASH(type, map)
#define LIVES_IN_HASH_OR_COPY(type, map, copy)
/* It may be anywhere, but the function only gives it to copy_argument(). */
#define PASSED_TO_COPY(type)
#define copy_argument(into, from) (*(into) = *(from))

/* ---- Loops ---- */

/* Calls step(index, context) `count` times, or until it returns 1. That is `most` times at most. */
#define short_loop(count, most, step, context) bpf_loop(count, step, context, 0)
/*
 * The same for a step that is costly to verify, or a `most` of up to 2 million. LONG_LOOP() follows
 * the step's definition. The context must be from LOOP_CONTEXT(), which declares a pointer to
 * zeroes, and a pointer in it must go through refind(). Either may give NULL.
 */
#define long_loop(count, most, step, context) bpf_loop(count, step, context, 0)
#define LONG_LOOP(step)
#define LOOP_CONTEXT(type, name) typeof(type) name##_value = { 0 }, *name = &name##_value
#define refind(pointer) (pointer)

#else /* PORTABLE */

#include "abi/portable.h"

/*
 * bpf.mk makes every symbol hidden. libbpf has the verifier treat a hidden function as static,
 * which lets it take pointers.
 */
#define SCALARS_ONLY __attribute__((visibility("default")))
/* libbpf refuses a hidden map. */
#undef SEC
#define SEC(name) __attribute__((section(name), used, visibility("default")))

/* The verifier takes the result for a number, whatever it was. */
#define AS_NUMBER(value)                                                                           \
	({                                                                                         \
		__u64 number_ = (__u64)(value);                                                    \
		asm("%0 = -%0; %0 = -%0" : "+r"(number_));                                         \
		number_;                                                                           \
	})

/* It takes no room on the stack, of which a chain of calls has only 512 bytes. */
static const __u32 first_key;

#define PORTABLE_MAP(name, kind, key_type, value_type, entries)                                    \
	struct {                                                                                   \
		__uint(type, kind);                                                                \
		__uint(max_entries, entries);                                                      \
		__type(key, key_type);                                                             \
		__type(value, value_type);                                                         \
	} name SEC(".maps") __weak

/* ---- The kernel's tasks ---- */

#define PF_FROZEN 0x10000
#define TASK_WAKING 0x200

/* Before Linux 5.14. */
struct task_struct___old {
	long state;
} __attribute__((preserve_access_index));

#define current_task() ((struct task_struct *)bpf_get_current_task())
#define READ_KERNEL(...) BPF_CORE_READ(__VA_ARGS__)
#define READ_KERNEL_BITS(from, field) BPF_CORE_READ_BITFIELD_PROBED(from, field)

static __always_inline __u32 task_state(struct task_struct *task)
{
	if (bpf_core_field_exists(task->__state))
		return BPF_CORE_READ(task, __state);
	return BPF_CORE_READ((struct task_struct___old *)task, state);
}

/* Another CPU may have begun to wake it already. */
#define leaving_state(task, told) ((void)(told), task_state(task) & ~TASK_WAKING)
#define is_in_freezer(task, state) ((state)&TASK_FROZEN || BPF_CORE_READ(task, flags) & PF_FROZEN)
#define mappings_are_in_maple_tree() bpf_core_field_exists(struct mm_struct, mm_mt)

/* Before Linux 5.17 the last thread that is left sets no flag when it exits. */
#define has_exit_flag(task) (BPF_CORE_READ(task, signal, flags) & SIGNAL_GROUP_EXIT)
#define process_is_ending(task) (has_exit_flag(task) || !BPF_CORE_READ(task, signal, live.counter))
#define process_exit_status(task)                                                                  \
	(has_exit_flag(task) ? BPF_CORE_READ(task, signal, group_exit_code)                        \
			     : BPF_CORE_READ(task, group_leader, exit_code))

/* How far into a task's kernel stack they are: see check_types. */
extern __u64 registers_offset;

static __always_inline struct pt_regs___kernel *registers_of(struct task_struct *task)
{
	return (void *)((char *)BPF_CORE_READ(task, stack) + registers_offset);
}

#define name_kernel_stack(task, into, size) ((void)0)

/* The key is the task's address. The loader knows these maps by its type. */
#define TASK_STORAGE(name, value_type, most)                                                       \
	PORTABLE_MAP(name, BPF_MAP_TYPE_HASH, task_address, value_type, most)

#define FREE_WITH_TASK(program, map)                                                               \
	SEC("raw_tp/sched_process_free") int program(__u64 *arguments)                             \
	{                                                                                          \
		bpf_map_delete_elem(&map, &(task_address){ arguments[0] });                        \
		return 0;                                                                          \
	}

#define task_value(map, task)                                                                      \
	({                                                                                         \
		task_address key_ = (__u64)(task);                                                 \
		bpf_map_lookup_elem(map, &key_);                                                   \
	})
#define task_value_or_new(map, task)                                                               \
	({                                                                                         \
		static const typeof(*(map)->value) zeroes_;                                        \
		task_address key_ = (__u64)(task);                                                 \
		bpf_map_lookup_elem(map, &key_)                                                    \
			?: (bpf_map_update_elem(map, &key_, &zeroes_, BPF_NOEXIST),                \
			    bpf_map_lookup_elem(map, &key_));                                      \
	})

/* ---- Kinds of program ---- */

#define HOOK(tracepoint) SEC("raw_tp/" tracepoint)

#define TASK_PROGRAM(name) SEC("raw_tp") int name(struct task_visit *ctx)
struct task_struct *visited_task(const struct task_visit *visit);

PORTABLE_MAP(visit_output, BPF_MAP_TYPE_ARRAY, __u32, struct visit_output, 1);

static __always_inline void visit_write(const struct task_visit *visit __attribute__((unused)),
					const void *data, __u32 size)
{
	struct visit_output *output = bpf_map_lookup_elem(&visit_output, &first_key);

	if (output && bpf_probe_read_kernel(output->bytes, size, data) == 0)
		output->size = size;
}

/* Without cookies, each probe has a program of its own that leaves one here: trace/cookies.h. */
extern const volatile __u32 kernel_has_cookies;
PORTABLE_MAP(current_cookie, BPF_MAP_TYPE_PERCPU_ARRAY, __u32, __u64, 1);

static __always_inline __u64 probe_cookie(void *ctx)
{
	__u64 *cookie;

	if (kernel_has_cookies)
		return bpf_get_attach_cookie(ctx);
	cookie = bpf_map_lookup_elem(&current_cookie, &first_key);
	return cookie ? *cookie : 0;
}

/* For libbpf's usdt.bpf.h. */
#define bpf_get_attach_cookie probe_cookie

/*
 * ---- Atomics ----
 *
 * There is just one: an addition with no result. A tracing program may not use the kernel's spin
 * locks either. But only one of those who add the same key to a hash map succeeds, so a word is
 * locked while its address is in such a map.
 */

PORTABLE_MAP(held_words, BPF_MAP_TYPE_HASH, __u64, __u64, PORTABLE_RUNNING_ENTRIES);

#define LOCK_SPINS 32

SCALARS_ONLY int lock_try(__u64 address);
SCALARS_ONLY int lock_spin(__u64 address);
SCALARS_ONLY int lock_release(__u64 address);

/*
 * Some hundreds of microseconds at most, where the holder needs a tenth of one. False if that has
 * lost its CPU, or this has interrupted it.
 */
static __always_inline bool lock_wait(__u64 address)
{
#pragma nounroll
	for (__u32 i = 0; i < LOCK_SPINS; i++)
		if (lock_spin(address))
			return true;
	return false;
}

#define LOAD(word) (*(volatile typeof(*(word)) *)(word))
#define try_lock(word) lock_try(AS_NUMBER(word))
#define unlock(word) lock_release(AS_NUMBER(word))
#define LOCK(target, word) (lock_wait(AS_NUMBER(word)) || lose(target, LOSS_CONTENDED))

#define atomic_add(word, amount)                                                                   \
	({                                                                                         \
		barrier();                                                                         \
		__atomic_fetch_add(word, amount, __ATOMIC_RELAXED);                                \
		barrier();                                                                         \
	})

#define add_and_look(word, amount)                                                                 \
	({                                                                                         \
		atomic_add(word, amount);                                                          \
		(typeof(*(word)))(LOAD(word) - (amount));                                          \
	})

#define fetch_and_add(target, word, amount)                                                        \
	({                                                                                         \
		bool locked_ = LOCK(target, word);                                                 \
		typeof(*(word)) before_ = add_and_look(word, amount);                              \
		if (locked_)                                                                       \
			unlock(word);                                                              \
		before_;                                                                           \
	})

#define set_bits(target, word, bits)                                                               \
	({                                                                                         \
		if (LOCK(target, word)) {                                                          \
			*(word) |= (bits);                                                         \
			unlock(word);                                                              \
		}                                                                                  \
	})

#define swap_if_equal(target, word, old, new)                                                      \
	({                                                                                         \
		bool swapped_ = false;                                                             \
		if (LOAD(word) == (old) && LOCK(target, word)) {                                   \
			swapped_ = LOAD(word) == (old);                                            \
			if (swapped_)                                                              \
				*(word) = (new);                                                   \
			unlock(word);                                                              \
		}                                                                                  \
		swapped_;                                                                          \
	})

/* It takes any word that is free, so a thread that loses its CPU meanwhile holds up no other. */
#define raise_maximum(target, words, value)                                                        \
	({                                                                                         \
		bool raised_ = (value) <= LOAD(words);                                             \
		_Pragma("unroll") for (__u32 i_ = 0; i_ < sizeof(words) / sizeof(*(words)); i_++)  \
		{                                                                                  \
			if (!raised_ && try_lock(&(words)[i_])) {                                  \
				if ((value) > LOAD(&(words)[i_]))                                  \
					(words)[i_] = (value);                                     \
				unlock(&(words)[i_]);                                              \
				raised_ = true;                                                    \
			}                                                                          \
		}                                                                                  \
		if (!raised_ && LOCK(target, words)) {                                             \
			if ((value) > LOAD(words))                                                 \
				*(words) = (value);                                                \
			unlock(words);                                                             \
		}                                                                                  \
	})

/* Each change of a hash map takes and drops a spin lock, and two in a row are a barrier. */
#define store_last(word, value)                                                                    \
	({                                                                                         \
		if (try_lock(word))                                                                \
			unlock(word);                                                              \
		*(word) = (value);                                                                 \
	})

/*
 * ---- Functions that the verifier goes through once ----
 *
 * Those may take only numbers. So a pointer travels as its address, and the function looks up the
 * map value that is there. receive() is overloaded on the parameter's declaration.
 */

#define FOR_ARGUMENTS1(each, a) each(1, a)
#define FOR_ARGUMENTS2(each, a, b) FOR_ARGUMENTS1(each, a), each(2, b)
#define FOR_ARGUMENTS3(each, a, b, c) FOR_ARGUMENTS2(each, a, b), each(3, c)
#define FOR_ARGUMENTS4(each, a, b, c, d) FOR_ARGUMENTS3(each, a, b, c), each(4, d)
#define FOR_ARGUMENTS5(each, a, b, c, d, e) FOR_ARGUMENTS4(each, a, b, c, d), each(5, e)
#define FOR_ARGUMENTS(each, ...)                                                                   \
	___bpf_apply(FOR_ARGUMENTS, ___bpf_narg(__VA_ARGS__))(each, __VA_ARGS__)

#define PARAMETER(n, declaration) __u64 argument##n
#define SENT(n, declaration) AS_NUMBER(argument##n)
#define RECEIVED(n, declaration) receive((void (*)(declaration))0, argument##n)

/* The other object's build checks the types of the arguments. */
#pragma clang diagnostic ignored "-Wint-conversion"

#define DECLARE_GLOBAL(name, ...)                                                                  \
	SCALARS_ONLY int name##_by_address(FOR_ARGUMENTS(PARAMETER, __VA_ARGS__));                 \
	static __always_inline __attribute__((unused)) int name(                                   \
		FOR_ARGUMENTS(PARAMETER, __VA_ARGS__))                                             \
	{                                                                                          \
		return name##_by_address(FOR_ARGUMENTS(SENT, __VA_ARGS__));                        \
	}

#define GLOBAL(name, ...)                                                                          \
	int name##_by_address(FOR_ARGUMENTS(PARAMETER, __VA_ARGS__));                              \
	static __always_inline int name##_body(__VA_ARGS__);                                       \
	__noinline int name##_by_address(FOR_ARGUMENTS(PARAMETER, __VA_ARGS__))                    \
	{                                                                                          \
		return name##_body(FOR_ARGUMENTS(RECEIVED, __VA_ARGS__));                          \
	}                                                                                          \
	static __always_inline int name##_body(__VA_ARGS__)

#define RECEIVER(type, value)                                                                      \
	static __always_inline __attribute__((overloadable, unused)) type receive(                 \
		void (*parameter)(type) __attribute__((unused)), __u64 word)                       \
	{                                                                                          \
		return value;                                                                      \
	}
#define POINTER_RECEIVER(type, value) RECEIVER(type *, value) RECEIVER(const type *, value)

RECEIVER(__u64, word)
RECEIVER(__u32, word)
RECEIVER(bool, word)
RECEIVER(int, word)

/* `size` bytes at that address within one of an array's values, or NULL. */
static __always_inline void *find_in_array(void *map, __u64 value_size, __u64 address, __u64 size)
{
	__u64 distance = address - AS_NUMBER(bpf_map_lookup_elem(map, &first_key));
	__u64 index = distance / value_size, offset = distance % value_size;
	__u32 key = index;
	char *value = key == index ? bpf_map_lookup_elem(map, &key) : NULL;

	if (!value || size == value_size)
		return value;
	barrier_var(offset);
	offset &= ~7ULL;
	barrier_var(offset);
	if (offset > value_size - size)
		return NULL;
	barrier_var(value);
	return value + offset;
}

#define IN_ARRAY(type, map) find_in_array(&map, sizeof(*map.value), word, sizeof(type))

/* A hash map keeps each key just before its value. */
#define IN_HASH(map)                                                                               \
	({                                                                                         \
		typeof(*map.key) key_;                                                             \
		bpf_probe_read_kernel(&key_, sizeof(key_),                                         \
				      (char *)word - (sizeof(key_) + 7) / 8 * 8);                  \
		void *value_ = word ? bpf_map_lookup_elem(&map, &key_) : NULL;                     \
		AS_NUMBER(value_) == word ? value_ : NULL;                                         \
	})

#define IN_ARRAYS1(type, a) IN_ARRAY(type, a)
#define IN_ARRAYS2(type, a, b) IN_ARRAY(type, a) ?: IN_ARRAY(type, b)
#define IN_ARRAYS3(type, a, b, c) IN_ARRAY(type, a) ?: IN_ARRAYS2(type, b, c)
#define LIVES_IN_ARRAY(type, ...)                                                                  \
	POINTER_RECEIVER(type, ___bpf_apply(IN_ARRAYS, ___bpf_narg(__VA_ARGS__))(type, __VA_ARGS__))
#define LIVES_IN_HASH(type, map) POINTER_RECEIVER(type, IN_HASH(map))
#define LIVES_IN_HASH_OR_COPY(type, map, copy)                                                     \
	POINTER_RECEIVER(type, IN_HASH(map) ?: IN_ARRAY(type, copy))
#define PASSED_TO_COPY(type) POINTER_RECEIVER(type, (type *)word)
#define copy_argument(into, from) bpf_probe_read_kernel(into, sizeof(*(into)), from)

/*
 * ---- Loops ----
 *
 * The verifier goes through every round of a loop. So a long loop's step is a global function,
 * which another calls 128 times, and so on. The context is in a map, where they find it.
 */

#define ROLLED _Pragma("nounroll")

/* The index is kept from the verifier, so that what a step stores of it makes no new states. */
#define short_loop(count, most, step, context)                                                     \
	({                                                                                         \
		__u64 count_ = (count);                                                            \
		ROLLED                                                                             \
		for (__u64 i_ = 0; i_ < (most); i_++)                                              \
			if (AS_NUMBER(i_) >= count_ || step(AS_NUMBER(i_), context))               \
				break;                                                             \
	})

#define ROUNDS 128
#define LOOP_CONTEXT_WORDS 10

struct loop_context {
	__u64 words[LOOP_CONTEXT_WORDS];
};

PORTABLE_MAP(loop_contexts, BPF_MAP_TYPE_HASH, __u64, struct loop_context,
	     PORTABLE_RUNNING_ENTRIES);

/* Has `inner` do `each` rounds at a time. Returns 1 once the loop has ended. */
#define RUN_ROUNDS(inner, times, each, key, first, count)                                          \
	({                                                                                         \
		int ended_ = 0;                                                                    \
		ROLLED                                                                             \
		for (__u64 i_ = 0; i_ < (times) && !ended_; i_++)                                  \
			ended_ = inner(key, (first) + i_ * (each), count);                         \
		ended_;                                                                            \
	})

#define LOOP_LEVEL(name, inner, each)                                                              \
	SCALARS_ONLY __noinline int name(__u64 word, __u64 first, __u64 count)                     \
	{                                                                                          \
		return RUN_ROUNDS(inner, ROUNDS, each, word, first, count);                        \
	}

#define LONG_LOOP(step)                                                                            \
	SCALARS_ONLY __noinline int step##_once(__u64 word, __u64 index, __u64 count)              \
	{                                                                                          \
		void *context = index < count ? IN_HASH(loop_contexts) : NULL;                     \
		return !context || step(index, context);                                           \
	}                                                                                          \
	LOOP_LEVEL(step##_often, step##_once, 1)                                                   \
	LOOP_LEVEL(step##_very_often, step##_often, ROUNDS)

#define long_loop(count, most, step, context)                                                      \
	({                                                                                         \
		const __u64 word_ = AS_NUMBER(context), count_ = AS_NUMBER(count);                 \
		if ((most) <= ROUNDS)                                                              \
			RUN_ROUNDS(step##_once, most, 1, word_, 0, count_);                        \
		else if ((most) <= ROUNDS * ROUNDS)                                                \
			RUN_ROUNDS(step##_often, ((most)-1) / ROUNDS + 1, ROUNDS, word_, 0,        \
				   count_);                                                        \
		else                                                                               \
			RUN_ROUNDS(step##_very_often, ((most)-1) / (ROUNDS * ROUNDS) + 1,          \
				   ROUNDS * ROUNDS, word_, 0, count_);                             \
	})

/* Its key is the address of that key, which no other running program has. */
static __always_inline void *loop_context_new(__u64 *key)
{
	static const struct loop_context zeroes;

	*key = AS_NUMBER(key);
	bpf_map_update_elem(&loop_contexts, key, &zeroes, BPF_ANY);
	return bpf_map_lookup_elem(&loop_contexts, key);
}

static __always_inline void loop_context_free(__u64 *key)
{
	bpf_map_delete_elem(&loop_contexts, key);
}

#define LOOP_CONTEXT(type, name)                                                                   \
	_Static_assert(sizeof(type) <= sizeof(struct loop_context), "the context is too large");   \
	__u64 name##_key __attribute__((cleanup(loop_context_free)));                              \
	type *name = loop_context_new(&name##_key)

#define refind(pointer) receive((void (*)(typeof(pointer)))0, (__u64)(pointer))

/* These would compile, and then fail to load on an older kernel. */
#pragma GCC poison bpf_loop bpf_snprintf bpf_seq_write bpf_task_storage_get bpf_task_pt_regs
#pragma GCC poison bpf_get_current_task_btf __sync_fetch_and_add __sync_fetch_and_or
#pragma GCC poison __sync_lock_test_and_set __sync_val_compare_and_swap

#endif /* PORTABLE */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
