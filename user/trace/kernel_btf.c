#include "trace/kernel_btf.h"

#include "base/file.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *offered;
static _Thread_local struct btf *parsed;

bool kernel_btf_offer(const char *path, struct error *err)
{
	scoped_fd fd = file_open_at(AT_FDCWD, path);

	if (fd < 0)
		return fail(err, "--btf %s: %s", path,
			    errno == EINVAL ? "not a regular file" : g_strerror(errno));

	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct btf *btf = btf__parse(path, NULL);

	libbpf_set_print(print);
	if (!btf)
		return fail(err,
			    "--btf %s: neither BTF nor an ELF file with a .BTF section; unpack it "
			    "if it is compressed",
			    path);

	bool is_kernels = btf__find_by_name_kind(btf, "task_struct", BTF_KIND_STRUCT) > 0;

	btf__free(btf);
	if (!is_kernels)
		return fail(err, "--btf %s: not a kernel's BTF, as it has no task_struct", path);
	offered = path;
	return true;
}

bool kernel_btf_is_own(void)
{
	return access(KERNEL_BTF_PATH, F_OK) == 0;
}

const char *kernel_btf_path(struct error *err)
{
	if (kernel_btf_is_own())
		return KERNEL_BTF_PATH;
	if (!offered)
		fail(err,
		     "this kernel has no BTF (%s is missing); give a file of its types with --btf "
		     "FILE, boot one built with CONFIG_DEBUG_INFO_BTF=y, or mount /sys",
		     KERNEL_BTF_PATH);
	return offered;
}

bool kernel_btf_has(const char *const *names)
{
	struct btf *btf = kernel_btf_is_own() ? btf__load_vmlinux_btf() : NULL;

	while (btf && *names && btf__find_by_name(btf, *names) > 0)
		names++;
	if (btf && !*names)
		parsed = btf;
	else
		btf__free(btf);
	return parsed != NULL;
}

/*
 * Stands in for libbpf's reader of the kernel's types, through the linker's --wrap. That one holds
 * two copies of their 6 MB, which would be gctrace's peak of memory. Since Linux 6.16 the first
 * copy can be the kernel's own. tests/e2e/test_build.py fails if libbpf stops calling this.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
struct btf *__real_btf__load_vmlinux_btf(void);
struct btf *__wrap_btf__load_vmlinux_btf(void);

struct btf *__wrap_btf__load_vmlinux_btf(void)
{
	if (parsed)
		return g_steal_pointer(&parsed);
	if (offered && !kernel_btf_is_own())
		return btf__parse(offered, NULL);

	g_autoptr(GMappedFile) file = g_mapped_file_new(KERNEL_BTF_PATH, FALSE, NULL);

	if (!file)
		return __real_btf__load_vmlinux_btf();
	return btf__new(g_mapped_file_get_contents(file), (__u32)g_mapped_file_get_length(file));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
