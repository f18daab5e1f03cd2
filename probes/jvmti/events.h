/* Turns JVMTI's events into the probes of probes.h. */
#ifndef GCTRACE_JVMTI_EVENTS_H
#define GCTRACE_JVMTI_EVENTS_H

#include <jvmti.h>

/* They stay on for good. While nobody traces, each callback tests a semaphore and returns. */
jvmtiError events_start(jvmtiEnv *jvmti);

#endif
