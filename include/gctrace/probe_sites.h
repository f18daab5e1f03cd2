/* Private to probes.h: the semaphores, and the functions that hold the probe sites. */
#ifndef GCTRACE_PROBE_SITES_H
#define GCTRACE_PROBE_SITES_H

#include <gctrace/provider_abi.h>
#include <stdint.h>

#ifdef GCTRACE_SITE_

#ifdef __cplusplus
extern "C" {
#endif

extern struct gctrace_runtime gctrace_runtime_ GCTRACE_HIDDEN_;

#ifdef GCTRACE_HAS_PROBES_

/* clang-format off */
#define GCTRACE_EACH_PROBE_(X) \
	X(runtime) X(pause_begin) X(pause_reached) X(pause_end) X(collection_begin) \
	X(collection_end) X(phase_begin) X(phase_end) X(evacuation) X(status_change) X(stall) \
	X(compile) X(jvmti_event)
#define GCTRACE_DECLARE_(probe) \
	extern volatile unsigned short gctrace_##probe##_semaphore GCTRACE_HIDDEN_;
#define GCTRACE_DEFINE_(probe) \
	".weak gctrace_" #probe "_semaphore\n" \
	".hidden gctrace_" #probe "_semaphore\n" \
	"gctrace_" #probe "_semaphore: .zero 2\n"

GCTRACE_EACH_PROBE_(GCTRACE_DECLARE_)

#ifdef __aarch64__
#define GCTRACE_LARGEST_PAGE_ "65536"
#else
#define GCTRACE_LARGEST_PAGE_ "4096"
#endif

/*
 * One set for each executable or shared object; probes that are added later need a new group.
 * It starts a page, because the kernel finds a semaphore by its file offset, and lld would let
 * two writable mappings share that page.
 */
__asm__(".ifndef gctrace_runtime_semaphore\n"
	".pushsection .probes,\"awG\",%progbits,gctrace_semaphores_1,comdat\n"
	".balign " GCTRACE_LARGEST_PAGE_ "\n"
	GCTRACE_EACH_PROBE_(GCTRACE_DEFINE_)
	".popsection\n"
	".endif\n");
/* clang-format on */

/* As much of ELF as is needed here, without the many macros of elf.h. */
struct gctrace_elf_header_ {
	uint64_t before[4], segments_offset, between[2];
	uint16_t segment_count;
};
struct gctrace_elf_segment_ {
	uint32_t type, flags;
	uint64_t offset, address, physical, file_size, memory_size, alignment;
};
extern const struct gctrace_elf_header_ gctrace_own_elf_ __asm__("__ehdr_start")
	__attribute__((weak, visibility("hidden")));

/*
 * BPF cannot fault a page in, and a literal may lie in one that was never read. This reads both
 * ends of all that a tracer would. It keeps to the segments of its own file, so that a bad pointer
 * cannot crash a program just because it is traced.
 */
static inline void gctrace_touch_(uintptr_t address)
{
	const uint32_t loadable = 1, readable = 4, longest = 256;
	const struct gctrace_elf_header_ *volatile found = &gctrace_own_elf_;
	const struct gctrace_elf_header_ *elf = found;
	uintptr_t bias = 0;

	for (unsigned int i = 0; elf && i < elf->segment_count; i++) {
		const struct gctrace_elf_segment_ *segment =
			(const struct gctrace_elf_segment_ *)((uintptr_t)elf +
							      elf->segments_offset) +
			i;
		uintptr_t into, last;

		if (segment->type != loadable || !(segment->flags & readable))
			continue;
		if (!segment->offset && segment->file_size)
			bias = (uintptr_t)elf - segment->address;
		into = address - bias - segment->address;
		if (into >= segment->memory_size)
			continue;
		last = segment->memory_size - into - 1;
		last = last < longest ? last : longest;
		/* In assembly where possible, since a sanitizer would object to the second read. */
#ifdef __x86_64__
		__asm__ __volatile__("{testb $0, (%0)|test byte ptr [%0], 0}\n"
				     "{testb $0, (%1)|test byte ptr [%1], 0}"
				     :
				     : "r"(address), "r"(address + last)
				     : "cc");
#else
		(void)*(const volatile char *)address;
		(void)*(const volatile char *)(address + last);
#endif
	}
}

/* These probes have semaphores and registers, whatever the program chose for its own. */
#pragma push_macro("_SDT_SEMAPHORE")
#pragma push_macro("STAP_SDT_ARG_CONSTRAINT")
#undef _SDT_SEMAPHORE
#undef STAP_SDT_ARG_CONSTRAINT
#define _SDT_SEMAPHORE(provider, probe) ".8byte " #provider "_" #probe "_semaphore\n"
#define STAP_SDT_ARG_CONSTRAINT r
/* Tracers expect a % before a register's name, which -masm=intel leaves out. */
#pragma push_macro("_SDT_ARGTMPL")
#ifdef __x86_64__
#undef _SDT_ARGTMPL
/* clang-format off */
#define _SDT_ARGTMPL(id) {|%%}%[id] /* NOLINT(bugprone-macro-parentheses): assembly */
/* clang-format on */
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes" /* inline, so that an unused one is left out */
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wgnu-zero-variadic-macro-arguments" /* in sys/sdt.h */
#endif
#else
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
#endif

GCTRACE_SITE_ void gctrace_announce_(const char *name, const char *version, const char *collector)
{
	GCTRACE_EMIT_(runtime, STAP_PROBE3(gctrace, runtime, name, version, collector));
}

GCTRACE_SITE_ void gctrace_pause_begin_(uint64_t domain, const char *operation, uint64_t gc_id)
{
	GCTRACE_TOUCH_(operation);
	GCTRACE_EMIT_(pause_begin, STAP_PROBE3(gctrace, pause_begin, domain, operation, gc_id));
}

GCTRACE_SITE_ void gctrace_pause_reached_(uint64_t domain)
{
	GCTRACE_EMIT_(pause_reached, STAP_PROBE1(gctrace, pause_reached, domain));
}

GCTRACE_SITE_ void gctrace_pause_end_(uint64_t domain)
{
	GCTRACE_EMIT_(pause_end, STAP_PROBE1(gctrace, pause_end, domain));
}

GCTRACE_SITE_ void gctrace_collection_begin_(uint64_t domain, uint64_t gc_id, uint64_t kind,
					     const char *cause, uint64_t heap_bytes, uint64_t flags)
{
	GCTRACE_TOUCH_(cause);
	GCTRACE_EMIT_(collection_begin, STAP_PROBE6(gctrace, collection_begin, domain, gc_id, kind,
						    cause, heap_bytes, flags));
}

GCTRACE_SITE_ void gctrace_collection_end_(uint64_t domain, uint64_t gc_id, uint64_t heap_bytes)
{
	GCTRACE_EMIT_(collection_end,
		      STAP_PROBE3(gctrace, collection_end, domain, gc_id, heap_bytes));
}

GCTRACE_SITE_ void gctrace_phase_begin_(uint64_t domain, uint64_t gc_id, const char *name,
					uint64_t flags)
{
	GCTRACE_TOUCH_(name);
	GCTRACE_EMIT_(phase_begin, STAP_PROBE4(gctrace, phase_begin, domain, gc_id, name, flags));
}

GCTRACE_SITE_ void gctrace_phase_end_(uint64_t domain, uint64_t gc_id)
{
	GCTRACE_EMIT_(phase_end, STAP_PROBE2(gctrace, phase_end, domain, gc_id));
}

GCTRACE_SITE_ void gctrace_evacuation_(uint64_t domain, const struct gctrace_evacuation *figures)
{
	GCTRACE_TOUCH_(figures);
	GCTRACE_EMIT_(evacuation, STAP_PROBE2(gctrace, evacuation, domain, figures));
}

GCTRACE_SITE_ void gctrace_status_change_(uint64_t domain, uint64_t from, uint64_t to)
{
	GCTRACE_EMIT_(status_change, STAP_PROBE3(gctrace, status_change, domain, from, to));
}

GCTRACE_SITE_ void gctrace_stall_(const char *kind, uint64_t duration_ns, uint64_t bytes)
{
	GCTRACE_TOUCH_(kind);
	GCTRACE_EMIT_(stall, STAP_PROBE3(gctrace, stall, kind, duration_ns, bytes));
}

GCTRACE_SITE_ void gctrace_compile_(const char *method, uint64_t result, uint64_t role,
				    uint64_t tier, uint64_t duration_ns)
{
	GCTRACE_TOUCH_(method);
	GCTRACE_EMIT_(compile,
		      STAP_PROBE5(gctrace, compile, method, result, role, tier, duration_ns));
}

GCTRACE_SITE_ void gctrace_jvmti_event_(uint64_t event, uint64_t phase, uint64_t thread_state,
					uint64_t error)
{
	GCTRACE_EMIT_(jvmti_event,
		      STAP_PROBE4(gctrace, jvmti_event, event, phase, thread_state, error));
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
#ifdef GCTRACE_HAS_PROBES_
#pragma pop_macro("_SDT_ARGTMPL")
#pragma pop_macro("STAP_SDT_ARG_CONSTRAINT")
#pragma pop_macro("_SDT_SEMAPHORE")
#endif

static inline void gctrace_set_text_(volatile char *into, const char *text)
{
	unsigned int length = 0;

	if (!text)
		return;
	for (; length < GCTRACE_RUNTIME_TEXT_SIZE - 1 && text[length]; length++)
		into[length] = text[length];
	into[length] = '\0';
}

static inline void gctrace_set_runtime_(struct gctrace_runtime *runtime, const char *name,
					const char *version, const char *collector)
{
	gctrace_set_text_(runtime->name, name);
	gctrace_set_text_(runtime->version, version);
	gctrace_set_text_(runtime->collector, collector);
	if (GCTRACE_ENABLED(runtime))
		gctrace_announce_(runtime->name, runtime->version, runtime->collector);
}

#ifdef __cplusplus
}
#endif

#endif
#endif
