#include "base/alarm.h"

static gboolean dispatch(GSource *alarm, GSourceFunc call, gpointer data)
{
	g_source_set_ready_time(alarm, -1);
	return call(data);
}

GSource *alarm_new(GSourceFunc call, void *data)
{
	static GSourceFuncs functions = { .dispatch = dispatch };
	GSource *alarm = g_source_new(&functions, sizeof(GSource));

	g_source_set_callback(alarm, call, data, NULL);
	g_source_attach(alarm, NULL);
	return alarm;
}

void alarm_set(GSource *alarm, gint64 at_us)
{
	g_source_set_ready_time(alarm, at_us);
}

void alarm_ring(GSource *alarm)
{
	alarm_set(alarm, 0);
}

bool alarm_is_set(GSource *alarm)
{
	return g_source_get_ready_time(alarm) >= 0;
}

void alarm_free(GSource *alarm)
{
	g_source_destroy(alarm);
	g_source_unref(alarm);
}
