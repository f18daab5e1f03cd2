/* Where the JVMTI agent's library comes from: the static file's own copy, or the installation. */
#ifndef GCTRACE_RUNTIME_HOTSPOT_AGENT_FILE_H
#define GCTRACE_RUNTIME_HOTSPOT_AGENT_FILE_H

#include "base/error.h"

#include <glib.h>

GBytes *agent_file_bytes(struct error *err);

/*
 * A path for -agentpath, which stays valid after gctrace has ended: a JVM does not start if its
 * agent is missing. The static file writes its copy out for this. Free with g_free().
 */
char *agent_file_path(struct error *err);

/* How to start a JVM with the agent, to follow "restart it ". It writes nothing. Free likewise. */
char *agent_file_advice(struct error *err);

#endif
