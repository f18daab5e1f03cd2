/*
 * For the tests of the findings: records written as JSON, and tables of cases.
 *
 * The JSON has ' for ", and numbers may have a unit: ms, s or M. Each text is the inside of an
 * object, ends with a comma, and overrides what came before.
 */
#ifndef GCTRACE_TESTS_DIAGNOSIS_H
#define GCTRACE_TESTS_DIAGNOSIS_H

#include "model/finding.h"
#include "support.h"

/* By default the target is JDK 17 with G1, a heap of 1000M, and 8 CPUs and 16000M to itself. */
#define USES(collector) "'collector':'" collector "',"
#define JDK(version) "'version':'" version "',"
#define RUNTIME(name) "'runtime':'" name "',"
#define FLAGS(...) "'flags':[" __VA_ARGS__ "],"
#define FLAG(name, value) "{'name':'" name "','value':" #value "},"
#define CHOSEN(name, value) "{'name':'" name "','value':" #value ",'chosen':true},"
#define MEMORY_LIMIT(bytes) "'limits':{'memory_cgroup':'/app','memory_bytes':" #bytes "},"

/* By default the summary is of 100 s, in which nothing happened. */
#define TRACED(time) "'traced_ns':" #time ","
#define LIVE(bytes) "'live_bytes':" #bytes ","
#define HISTOGRAMS(...) "'histograms':[" __VA_ARGS__ "],"
#define HISTOGRAM(name, label, count, sum, max)                                                    \
	"{'name':'" name "','label':'" label "','count':" #count ",'sum_ns':" #sum                 \
	",'max_ns':" #max ",'buckets':[[" #max "," #count "]]},"
#define GC_PAUSES(count, sum, max) HISTOGRAM("pause", "G1CollectForAllocation", count, sum, max)
#define COLLECTIONS(...) "'collections':[" __VA_ARGS__ "],"
#define ROW(kind, cause, count, sum)                                                               \
	"{'kind':'" kind "','cause':'" cause "','count':" #count ",'sum_ns':" #sum "},"

struct diagnosis_case {
	const char *id;
	enum severity severity; /* SEVERITY_NONE if it must be absent */
	const char *attach;
	const char *summary;
	const char *live_set; /* MiB each second up to the summary, or "-" for none; or NULL */
	const char *says;     /* parts of its text, or else of why it is unchecked, between "|" */
	const char *never_says;
	bool is_first;
	int line;
};

#define CASE(id, severity, ...)                                                                    \
	{                                                                                          \
		id, SEVERITY_##severity, __VA_ARGS__, .line = __LINE__                             \
	}

struct record *attach_with(const char *fields);
struct record *summary_with_fields(const char *fields, const char *live_set);

/* Fails with each case that is wrong. */
void check_cases(const struct diagnosis_case *cases, size_t count);
#define CHECK_CASES(...)                                                                           \
	do {                                                                                       \
		static const struct diagnosis_case cases[] = { __VA_ARGS__ };                      \
		check_cases(cases, G_N_ELEMENTS(cases));                                           \
	} while (0)

#endif
