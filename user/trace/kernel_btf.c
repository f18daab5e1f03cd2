/*
 * Stands in for libbpf's reader of the kernel's types, through the linker's --wrap. That one holds
 * two copies of their 6 MB, which would be gctrace's peak of memory. Since Linux 6.16 the first
 * copy can be the kernel's own. tests/e2e/test_build.py fails if libbpf stops calling this.
 */
#include "trace/kernel.h"

#include <bpf/btf.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
struct btf *__real_btf__load_vmlinux_btf(void);
struct btf *__wrap_btf__load_vmlinux_btf(void);

struct btf *__wrap_btf__load_vmlinux_btf(void)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(KERNEL_BTF_PATH, FALSE, NULL);

	if (!file)
		return __real_btf__load_vmlinux_btf();
	return btf__new(g_mapped_file_get_contents(file), (__u32)g_mapped_file_get_length(file));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
