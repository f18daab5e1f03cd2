/*
 * One function for each finding. It reads its subject and nothing else, and either leaves the draft
 * alone or fills it in. diagnose.c has the table, and docs/findings.md the rules in words.
 */
#ifndef GCTRACE_DIAGNOSE_RULES_RULES_H
#define GCTRACE_DIAGNOSE_RULES_RULES_H

#include "diagnose/allocators.h"
#include "diagnose/settings.h"

typedef void rule_fn(const struct subject *subject, struct draft *draft);

/* occupancy.c: how much of the heap is alive. */
rule_fn heap_is_full, live_set_grows;
/* spaces.c: a part of the heap that runs out of room. */
rule_fn humongous_objects_start_gcs, metaspace_starts_gcs, evacuation_fails, garbage_is_promoted;
/* requests.c: what the program or a tool asks for. */
rule_fn program_calls_gc, program_asks_for_safepoints;
/* program.c: what else it does that makes the collector slow. */
rule_fn thread_is_late, references_are_slow, string_table_is_slow, critical_regions_block_gc;
/* collector.c: the collector cannot keep up. */
rule_fn allocations_stall, allocations_are_paced, gc_takes_too_long;
/* cpu.c, files.c, memory.c: the machine. */
rule_fn quota_throttles, others_hold_the_cpu, process_is_stopped, hypervisor_steals;
rule_fn writes_block, mapped_file_is_slow;
rule_fn memory_is_short, pages_are_fresh;

/* That which gc_takes_too_long() would give, if no further rule claimed any of the time. */
enum severity severity_of_overhead(const struct subject *subject);
/* Whether memory_is_short() accounts for the sleeps in page faults. */
bool faults_are_for_lack_of_memory(const struct subject *subject);

#endif
