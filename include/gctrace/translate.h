/*
 * libgctranslate: the numbers of garbage collection, put into words.
 *
 * Every function is thread-safe and allocates nothing. Those that take a buffer behave like
 * snprintf: they write at most `size` bytes, NUL included, and return the length of the whole
 * text. `buffer` may be NULL when `size` is 0. A value without a name gives "unknown (N)".
 */
#ifndef GCTRACE_TRANSLATE_H
#define GCTRACE_TRANSLATE_H

#include <gctrace/constants.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Enough for any text that this library writes. */
#define GCTRANSLATE_MAX 256

/* Three significant digits: "850ns", "46.2us", "107ms", "2.71s". */
int gctranslate_duration(char *buffer, size_t size, uint64_t ns);
/* The same below two minutes, and from there on in two units: "5m03s", "2h05m", "3d04h". */
int gctranslate_time_span(char *buffer, size_t size, uint64_t ns);
/* Millionths as a percentage: "0%", "<0.01%", "1.83%", "68.3%", "240%". */
int gctranslate_share(char *buffer, size_t size, uint64_t millionths);
/* Powers of 1,024: "512B", "1.50K", "201M". */
int gctranslate_size(char *buffer, size_t size, uint64_t bytes);

/* enum gctrace_kind: "young", "full", ... */
int gctranslate_collection_kind(char *buffer, size_t size, uint64_t kind);
/* enum gctrace_pool: "eden", "old", ... */
int gctranslate_pool(char *buffer, size_t size, uint64_t pool);
/* enum gctrace_failure: "promotion failed", ... */
int gctranslate_failure(char *buffer, size_t size, uint64_t failure);
/* enum gctrace_delay, as a key ("throttled") and as words for a person ("CPU quota"). */
int gctranslate_delay(char *buffer, size_t size, uint64_t cause);
int gctranslate_delay_words(char *buffer, size_t size, uint64_t cause);
/* enum gctrace_kernel_work, as a key ("first_touch") and as words for a person. */
int gctranslate_kernel_work(char *buffer, size_t size, uint64_t work);
int gctranslate_kernel_work_words(char *buffer, size_t size, uint64_t work);
/* enum gctrace_process_delay: "throttled", "file_fault", ... */
int gctranslate_process_delay(char *buffer, size_t size, uint64_t delay);
/* enum gctrace_evacuation_field: "cset_regions", ... */
int gctranslate_evacuation_field(char *buffer, size_t size, uint64_t field);
/* One such figure as a phrase for a person: "12 regions chosen", "3.10M copied". */
int gctranslate_evacuation_words(char *buffer, size_t size, uint64_t field, uint64_t value);
/* enum gctrace_status: "off", "root tracing + 2", ... */
int gctranslate_concurrent_status(char *buffer, size_t size, uint64_t status);
/* enum gctrace_jit_result and enum gctrace_jit_role. */
int gctranslate_jit_result(char *buffer, size_t size, uint64_t result);
int gctranslate_jit_role(char *buffer, size_t size, uint64_t role);

/* JVMTI's constants through JDK 25, by their full names: "JVMTI_EVENT_VM_INIT". */
int gctranslate_jvmti_event(char *buffer, size_t size, uint64_t event);
int gctranslate_jvmti_error(char *buffer, size_t size, uint64_t error);
int gctranslate_jvmti_phase(char *buffer, size_t size, uint64_t phase);
/* jvmtiHeapRootKind and jvmtiObjectReferenceKind, of JVMTI 1.0's heap walks. */
int gctranslate_jvmti_root_kind(char *buffer, size_t size, uint64_t kind);
int gctranslate_jvmti_ref_kind(char *buffer, size_t size, uint64_t kind);
/* jvmtiHeapReferenceKind, of FollowReferences, which covers both roots and references. */
int gctranslate_jvmti_heap_ref_kind(char *buffer, size_t size, uint64_t kind);
/* Short flag names, then any other bits in hex: "ALIVE RUNNABLE 0x8". No flag at all is "NEW". */
int gctranslate_jvmti_thread_state(char *buffer, size_t size, uint64_t state);

#ifdef __cplusplus
}
#endif

#endif
