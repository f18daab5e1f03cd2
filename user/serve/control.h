/* Both ends of the control socket. A connection carries one request and its answer. */
#ifndef GCTRACE_SERVE_CONTROL_H
#define GCTRACE_SERVE_CONTROL_H

#include "output/json_value.h"
#include "serve/request.h"

#define CONTROL_FOLDER "/run/gctrace"
#define CONTROL_PATH CONTROL_FOLDER "/control"

/* Called in a thread for each request, so it may block. NULL if it failed. */
typedef json_object *(*answer_fn)(const struct control_request *request, struct error *err);

struct control;

/* A NULL `path` is the usual one. Only root and gctrace's own user are answered. */
struct control *control_listen(const char *path, answer_fn answer, struct error *err);
/* Removes the socket. Requests that are being answered are not waited for. */
void control_close(struct control *control);

/* The answer; or NULL, also if the request was refused. */
json_object *control_ask(const char *path, const struct control_request *request,
			 struct error *err);

#endif
