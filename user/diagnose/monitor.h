/*
 * Diagnoses one live target over time. In the sums of a long run a new incident would vanish, and
 * an old one would never clear. So the last minute or two are judged by themselves as well, and the
 * worst of each finding is remembered. A run of under a minute gets just what diagnose() gives.
 */
#ifndef GCTRACE_DIAGNOSE_MONITOR_H
#define GCTRACE_DIAGNOSE_MONITOR_H

#include "base/clock.h"
#include "model/record.h"

/* It must be given a summary at least this often. */
#define MONITOR_WINDOW_NS (60 * NS_PER_S)
/* Until the final summary, a finding that has not held for this long is only `info`. */
#define MONITOR_CLEAR_AFTER_NS (300 * NS_PER_S)

struct monitor;

/* The record is only lent. */
struct monitor *monitor_new(const struct record *attach);
void monitor_free(struct monitor *monitor);

/* Gives the target's latest summary its findings. */
void monitor_diagnose(struct monitor *monitor, struct record *summary);
/* A RECORD_FINDING for a critical one of that summary that has not been told of yet, or NULL. */
struct record *monitor_take_news(struct monitor *monitor, const struct record *summary);

#endif
