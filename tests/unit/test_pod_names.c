/* Kubernetes names, from cgroup paths and from a node's folders as the kubelet lays them out. */
#include "model/words.h"
#include "process/container.h"
#include "process/pod_names.h"
#include "support.h"

#include <unistd.h>

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OTHER_ID "fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210"
#define UID "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"
#define SYSTEMD_UID "0f1e2d3c_4b5a_6978_8796_a5b4c3d2e1f0"
#define OTHER_UID "11111111-2222-3333-4444-555555555555"
#define STATIC_UID "00112233445566778899aabbccddeeff"
#define NODE scratch_path("node")
#define CGROUP "0::/kubepods/pod" UID "/" ID "\n"

static void make_folder(const char *root, const char *path)
{
	g_autofree char *whole = g_build_filename(root, path, NULL);

	assert_int_equal(g_mkdir_with_parents(whole, 0700), 0);
}

/* In the namespace "shop". The link leads nowhere, as in a pod that mounts only the links. */
static void add_link(const char *root, const char *pod, const char *uid, const char *container,
		     const char *id)
{
	g_autofree char *name = g_strdup_printf("%s_shop_%s-%s", pod, container, id);
	g_autofree char *link = g_strdup_printf("%s/var/log/containers/%.251s.log", root, name);
	g_autofree char *log =
		g_strdup_printf("/var/log/pods/shop_%s_%s/%s/0.log", pod, uid, container);

	make_folder(root, "var/log/containers");
	assert_int_equal(symlink(log, link), 0);
}

static void assert_names(const char *root, const char *cgroups, const char *expected)
{
	g_autoptr(record_t) record = record_new(RECORD_ATTACH);

	container_identify(cgroups, record);
	pod_names_find_in(root, record);

	g_autofree char *path = kubernetes_path(&record->description.kubernetes);

	assert_string_equal(path ?: "", expected);
}

static void names_are_found_under_each_runtime_and_driver(void **state G_GNUC_UNUSED)
{
	static const char *const cgroups[] = {
		CGROUP,
		"0::/kubepods.slice/kubepods-pod" SYSTEMD_UID ".slice/cri-containerd-" ID
		".scope\n",
		"0::/kubepods.slice/kubepods-pod" SYSTEMD_UID ".slice/crio-" ID
		".scope/container\n",
		"0::/system.slice/containerd.service/kubepods-pod" SYSTEMD_UID
		".slice:cri-containerd:" ID "\n",
		"4:rdma:/\n3:cpu:/kubepods/burstable/pod" UID "/crio-" ID "\n0::/\n",
		/* From a cgroup namespace in another pod, and in the same. */
		"0::/../../pod" UID "/" ID "\n",
		"0::/../" ID "\n",
		/* A node that is itself a container. */
		"3:cpu:/docker/" OTHER_ID "/kubelet/kubepods/pod" UID "/" ID "\n",
	};

	add_link(NODE, "cart-7d9f.a", UID, "log-shipper", OTHER_ID);
	add_link(NODE, "cart-7d9f.a", UID, "my-app", ID);
	for (size_t i = 0; i < G_N_ELEMENTS(cgroups); i++)
		assert_names(NODE, cgroups[i], "shop/cart-7d9f.a/my-app");
	assert_names(NODE, "0::/system.slice/cart.service\n", "");
	assert_names(NODE, NULL, "");
}

static void a_container_with_no_link_has_the_names_of_its_pod(void **state G_GNUC_UNUSED)
{
	static const char static_pod[] = "0::/kubepods/pod" STATIC_UID "/" ID "\n";

	assert_names(NODE, static_pod, "");
	make_folder(NODE, "var/log/pods/shop_cart_" UID);
	make_folder(NODE, "var/log/pods/shop_etcd-node1_" STATIC_UID);
	assert_names(NODE, static_pod, "shop/etcd-node1");
	add_link(NODE, "etcd-node1", STATIC_UID, "etcd", ID);
	assert_names(NODE, static_pod, "shop/etcd-node1/etcd");
}

static void
a_cut_link_names_the_container_only_while_it_has_enough_of_the_id(void **state G_GNUC_UNUSED)
{
	g_autofree char *container = g_strnfill(60, 'c');
	g_autofree char *neighbour = g_strnfill(60, 'n');

	for (size_t length = 115; length <= 213; length++) {
		g_autofree char *root = g_strdup_printf("%s/%zu", NODE, length);
		g_autofree char *pod = g_strnfill(length, 'p');
		bool has_id = length + strlen("shop") + strlen(container) <= 242;
		g_autofree char *expected =
			g_strjoin("/", "shop", pod, has_id ? container : NULL, NULL);

		add_link(root, pod, UID, neighbour, OTHER_ID);
		add_link(root, pod, UID, container, ID);
		assert_names(root, CGROUP, expected);
	}
}

static void cgroups_that_a_process_made_give_it_no_names(void **state G_GNUC_UNUSED)
{
	add_link(NODE, "cart", UID, "app", ID);
	add_link(NODE, "bank", OTHER_UID, "vault", OTHER_ID);
	assert_names(NODE, "0::/kubepods/pod" UID "/" ID "/pod" OTHER_UID "/" OTHER_ID "\n",
		     "shop/cart/app");
	assert_names(NODE, "0::/kubepods/pod" UID "/" ID "/user@0.service\n", "shop/cart/app");
	assert_names(NODE, "0::/user.slice/user@1000.service/pod" UID "/" ID "\n", "");
}

static void what_kubernetes_would_not_allow_is_no_name(void **state G_GNUC_UNUSED)
{
	static const char *const pods[] = { "a\"b", "a\nb", "a\xff", "a_b", "" };

	for (size_t i = 0; i < G_N_ELEMENTS(pods); i++)
		add_link(NODE, pods[i], UID, "app", ID);
	assert_names(NODE, CGROUP, "");
}

static void an_absolute_link_to_the_logs_stays_on_the_node(void **state G_GNUC_UNUSED)
{
	g_autofree char *disk = g_build_filename(NODE, "disk", NULL);
	g_autofree char *var = g_build_filename(NODE, "var", NULL);

	add_link(disk, "cart", UID, "app", ID);
	assert_int_equal(symlink("/disk/var", var), 0);
	assert_names(NODE, CGROUP, "shop/cart/app");
}

static void a_long_name_keeps_the_end_that_tells_replicas_apart(void **state G_GNUC_UNUSED)
{
	assert_string_equal(words_of_name("checkout-7d9f8b6c5-x2x4q", 24).text,
			    "checkout-7d9f8b6c5-x2x4q");
	assert_string_equal(words_of_name("checkout-7d9f8b6c5-x2x4q", 16).text, "checkout..-x2x4q");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(names_are_found_under_each_runtime_and_driver),
		scratch_test(a_container_with_no_link_has_the_names_of_its_pod),
		scratch_test(a_cut_link_names_the_container_only_while_it_has_enough_of_the_id),
		scratch_test(cgroups_that_a_process_made_give_it_no_names),
		scratch_test(what_kubernetes_would_not_allow_is_no_name),
		scratch_test(an_absolute_link_to_the_logs_stays_on_the_node),
		cmocka_unit_test(a_long_name_keeps_the_end_that_tells_replicas_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
