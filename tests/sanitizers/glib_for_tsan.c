/*
 * GLib is built without ThreadSanitizer and synchronises with bare futexes, which that cannot see.
 * The linker's --wrap sends gctrace's calls here, to tell it what each one orders.
 */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
#define WRAP(name, type, ...)                                                                      \
	type __real_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__)

WRAP(g_mutex_lock, void, GMutex *mutex)
{
	__real_g_mutex_lock(mutex);
	__tsan_acquire(mutex);
}

WRAP(g_mutex_unlock, void, GMutex *mutex)
{
	__tsan_release(mutex);
	__real_g_mutex_unlock(mutex);
}

WRAP(g_cond_wait, void, GCond *cond, GMutex *mutex)
{
	__tsan_release(mutex);
	__real_g_cond_wait(cond, mutex);
	__tsan_acquire(mutex);
}

WRAP(g_cond_wait_until, gboolean, GCond *cond, GMutex *mutex, gint64 end_us)
{
	__tsan_release(mutex);

	gboolean signalled = __real_g_cond_wait_until(cond, mutex, end_us);

	__tsan_acquire(mutex);
	return signalled;
}

WRAP(g_async_queue_push, void, GAsyncQueue *queue, gpointer item)
{
	__tsan_release(queue);
	__real_g_async_queue_push(queue, item);
}

WRAP(g_async_queue_timeout_pop, gpointer, GAsyncQueue *queue, guint64 wait_us)
{
	gpointer item = __real_g_async_queue_timeout_pop(queue, wait_us);

	__tsan_acquire(queue);
	return item;
}

/* A function that another thread will call, and its argument. */
struct callback {
	void *function;
	gpointer data;
};

static struct callback *callback_new(void *function, gpointer data)
{
	struct callback *callback = g_new(struct callback, 1);

	*callback = (struct callback){ function, data };
	__tsan_release(callback);
	return callback;
}

static gboolean run_idle(gpointer data)
{
	__tsan_acquire(data);

	const struct callback *callback = data;

	return ((GSourceFunc)callback->function)(callback->data);
}

WRAP(g_idle_add_full, guint, gint priority, GSourceFunc function, gpointer data,
     GDestroyNotify free_data)
{
	g_assert(!free_data);
	return __real_g_idle_add_full(priority, run_idle, callback_new(function, data), g_free);
}

/* Every task of a pool happens before the pool is freed. */
static char tasks_done;

static void run_task(gpointer task, gpointer data)
{
	__tsan_acquire(task);
	__tsan_acquire(data);

	const struct callback *callback = data;

	((GFunc)callback->function)(task, callback->data);
	__tsan_release(&tasks_done);
}

WRAP(g_thread_pool_new, GThreadPool *, GFunc function, gpointer data, gint threads,
     gboolean exclusive, GError **error)
{
	return __real_g_thread_pool_new(run_task, callback_new(function, data), threads, exclusive,
					error);
}

WRAP(g_thread_pool_push, gboolean, GThreadPool *pool, gpointer task, GError **error)
{
	__tsan_release(task);
	return __real_g_thread_pool_push(pool, task, error);
}

WRAP(g_thread_pool_free, void, GThreadPool *pool, gboolean at_once, gboolean wait)
{
	__real_g_thread_pool_free(pool, at_once, wait);
	__tsan_acquire(&tasks_done);
}

/* Whoever drops the last reference sees all that the others did. */
static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box)
{
	__tsan_acquire(box);
	clear_box(box);
}

WRAP(g_atomic_rc_box_release_full, void, gpointer box, GDestroyNotify clear)
{
	__tsan_release(box);
	clear_box = clear;
	__real_g_atomic_rc_box_release_full(box, acquire_and_clear);
}

/* GLib's own allocations and copies, under locks that are as invisible, would all seem to race. */
const char *__tsan_default_suppressions(void);

const char *__tsan_default_suppressions(void)
{
	return "called_from_lib:libglib-2.0.so\n";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */
