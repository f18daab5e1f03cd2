/* The control socket's requests, and the names of containers. */
#include "process/container.h"
#include "serve/request.h"
#include "support.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define UID "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"

static void a_request_arrives_as_sent_and_a_cut_one_is_refused(void **state G_GNUC_UNUSED)
{
	struct control_request sent = { REQUEST_LOG_ON,
					{ "a\n\xff", "/", 3, 7, format_named("text"), .uid = 5,
					  .size_bytes = 5ULL << 30 } };
	struct control_request got;
	g_autoptr(GString) bytes = g_string_new(NULL);
	unsigned int accepted = 0;

	request_format(&sent, bytes);
	assert_true(request_parse(bytes->str, bytes->len, &got, NULL));
	assert_string_equal(got.log.pattern, sent.log.pattern);
	assert_true(got.verb == REQUEST_LOG_ON && got.log.format == format_named("text"));
	assert_true(got.log.files == 3 && got.log.cycles == 7 && got.log.uid == 5);
	assert_int_equal(got.log.size_bytes, 5ULL << 30);
	for (size_t size = 0; size < bytes->len; size++) {
		g_autofree char *cut = g_memdup2(bytes->str, size);

		accepted += request_parse(cut, size, &got, NULL);
	}
	assert_int_equal(accepted, 2); /* the same without its size, and without its counts too */
}

static void containers_are_found_under_each_manager(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][3] = {
		{ "0::/system.slice/docker-" ID ".scope\n", ID, NULL },
		{ "3:cpu:/kubepods/burstable/pod" UID "/" ID "\n0::/\n", ID, UID },
		{ "0::/machine.slice/libpod-" ID ".scope/container\n", ID, NULL },
		{ "0::/podcast.service/" ID "0\n", NULL, NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(record_t) record = record_new(RECORD_ATTACH);

		container_identify(cases[i][0], record);
		assert_int_equal(g_strcmp0(record->description.container_id, cases[i][1]), 0);
		assert_int_equal(g_strcmp0(record->description.pod_uid, cases[i][2]), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_arrives_as_sent_and_a_cut_one_is_refused),
		cmocka_unit_test(containers_are_found_under_each_manager),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
