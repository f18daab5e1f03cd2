/*
 * The `gctrace` USDT provider: probes that a collector's author places in its GC paths.
 *
 * For C99 and C++11 or later, in any number of files and shared objects. It needs sys/sdt.h and
 * links against nothing. A macro evaluates its arguments only while its probe is traced. With
 * GCTRACE_NO_PROBES defined, or on anything but 64-bit Linux, the probes compile to nothing.
 *
 * What a tracer sees never changes: a probe keeps its name and its arguments, each of which is 64
 * bits in a register, and a struct only grows at its end. Names that end in _ are private.
 *
 * A `domain` is what stops as one: 0, or a number for each isolate or heap. A `gc_id` rises within
 * its domain. A name is NULL or at most 127 bytes of UTF-8, and is copied as the probe fires.
 */
#ifndef GCTRACE_PROBES_H
#define GCTRACE_PROBES_H

#include <gctrace/constants.h>
#include <gctrace/provider_abi.h>
#include <stdint.h>

/* Once in a program, at file scope. Tracers read it from memory, so no probe need have fired. */
#define GCTRACE_DEFINE_RUNTIME(name, version, collector)                                           \
	struct gctrace_runtime gctrace_runtime_ GCTRACE_IN_RUNTIME_SECTION_ = {                    \
		sizeof(struct gctrace_runtime), name, version, collector                           \
	}
/* Amends that, from the same executable or shared object, traced or not. NULL keeps a text. */
#define GCTRACE_RUNTIME(name, version, collector)                                                  \
	gctrace_set_runtime_(&gctrace_runtime_, name, version, collector)

/* `gc_id` is the collection that it is for, GCTRACE_UNKNOWN or GCTRACE_NOT_GC. */
#define GCTRACE_PAUSE_BEGIN(domain, operation, gc_id)                                              \
	GCTRACE_FIRE_(pause_begin, (domain, operation, gc_id))
/* The last thread has stopped. Optional. */
#define GCTRACE_PAUSE_REACHED(domain) GCTRACE_FIRE_(pause_reached, (domain))
#define GCTRACE_PAUSE_END(domain) GCTRACE_FIRE_(pause_end, (domain))

/* `kind` is an enum gctrace_kind, and `flags` 0 or GCTRACE_CONCURRENT. */
#define GCTRACE_COLLECTION_BEGIN(domain, gc_id, kind, cause, heap_bytes, flags)                    \
	GCTRACE_FIRE_(collection_begin, (domain, gc_id, kind, cause, heap_bytes, flags))
#define GCTRACE_COLLECTION_END(domain, gc_id, heap_bytes)                                          \
	GCTRACE_FIRE_(collection_end, (domain, gc_id, heap_bytes))

/* A collection's phases nest, and come from one thread at a time. */
#define GCTRACE_PHASE_BEGIN(domain, gc_id, name, flags)                                            \
	GCTRACE_FIRE_(phase_begin, (domain, gc_id, name, flags))
#define GCTRACE_PHASE_END(domain, gc_id) GCTRACE_FIRE_(phase_end, (domain, gc_id))

/* Before the collection's end. Start the struct with gctrace_evacuation_init(). */
#define GCTRACE_EVACUATION(domain, figures) GCTRACE_FIRE_(evacuation, (domain, figures))
/* `from` and `to` are enum gctrace_status. */
#define GCTRACE_STATUS_CHANGE(domain, from, to) GCTRACE_FIRE_(status_change, (domain, from, to))
/* The calling thread was held up until now, for an allocation of `bytes` or 0. */
#define GCTRACE_STALL(kind, duration_ns, bytes) GCTRACE_FIRE_(stall, (kind, duration_ns, bytes))
/* A compilation has ended: enum gctrace_jit_result and gctrace_jit_role. `tier` may be 0. */
#define GCTRACE_COMPILE(method, result, role, tier, duration_ns)                                   \
	GCTRACE_FIRE_(compile, (method, result, role, tier, duration_ns))
/* JVMTI's own numbers, or GCTRACE_UNKNOWN. */
#define GCTRACE_JVMTI_EVENT(event, phase, thread_state, error)                                     \
	GCTRACE_FIRE_(jvmti_event, (event, phase, thread_state, error))

/* Marks every field as not known. The stores are volatile so that they never become memset(). */
static inline void gctrace_evacuation_init(struct gctrace_evacuation *figures, uint64_t gc_id)
{
	volatile unsigned char *bytes = (volatile unsigned char *)figures;

	for (unsigned int i = 0; i < sizeof(*figures); i++)
		bytes[i] = 0xff;
	figures->size = sizeof(*figures);
	figures->gc_id = gc_id;
}

/* GCTRACE_ENABLED(evacuation), say, guards work that is done only for a probe. */
#if defined(GCTRACE_NO_PROBES) || !defined(__linux__) || !defined(__LP64__)
#define GCTRACE_ENABLED(probe) 0
#define GCTRACE_IN_RUNTIME_SECTION_
#define GCTRACE_HIDDEN_
#define GCTRACE_SITE_ static inline
#define GCTRACE_EMIT_(probe, statement) ((void)0)
#define GCTRACE_TOUCH_(pointer) ((void)(pointer))
#else
#include <sys/sdt.h>

#define GCTRACE_HAS_PROBES_
#define GCTRACE_ENABLED(probe) __builtin_expect(gctrace_##probe##_semaphore != 0, 0)
#define GCTRACE_IN_RUNTIME_SECTION_ __attribute__((used, section(GCTRACE_RUNTIME_SECTION)))
#define GCTRACE_HIDDEN_ __attribute__((visibility("hidden")))
/* Out of line, so that a file has one site for each probe however often it uses the macro. */
#define GCTRACE_SITE_ static inline __attribute__((noinline, cold))
/* The operand keeps a linker from folding two sites with the same code into one. */
#define GCTRACE_EMIT_(probe, statement)                                                            \
	do {                                                                                       \
		__asm__ __volatile__("" : : "r"(&gctrace_##probe##_semaphore) : "memory");         \
		statement;                                                                         \
		__asm__ __volatile__("" : : : "memory");                                           \
	} while (0)
#define GCTRACE_TOUCH_(pointer) gctrace_touch_((uintptr_t)(pointer))
#endif

#define GCTRACE_FIRE_(probe, arguments)                                                            \
	do {                                                                                       \
		if (GCTRACE_ENABLED(probe))                                                        \
			gctrace_##probe##_ arguments;                                              \
	} while (0)

#include <gctrace/probe_sites.h>

#endif
