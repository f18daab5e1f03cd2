#include "session/main_call.h"

#include "base/thread.h"

struct call {
	void (*run)(void *data);
	void *data;
	bool done;
};

static GMutex lock;
static GCond changed;
static bool ended;

static gboolean make_call(gpointer data)
{
	struct call *call = data;

	call->run(call->data);

	HOLD(&lock);

	call->done = true;
	g_cond_broadcast(&changed);
	return G_SOURCE_REMOVE;
}

bool main_call(void (*run)(void *data), void *data)
{
	struct call call = { run, data, false };

	HOLD(&lock);

	/* At the priority of the drain, so that neither can starve the other. */
	if (!ended)
		g_idle_add_full(G_PRIORITY_DEFAULT, make_call, &call, NULL);
	while (!call.done && !ended)
		g_cond_wait(&changed, &lock);
	return call.done;
}

void main_calls_end(void)
{
	HOLD(&lock);

	ended = true;
	g_cond_broadcast(&changed);
}
