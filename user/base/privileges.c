#include "base/privileges.h"

#include <glib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These were split off from CAP_SYS_ADMIN, which still grants them. */
#define PARTS_OF_SYS_ADMIN (CAPABILITY(BPF) | CAPABILITY(PERFMON) | CAPABILITY(CHECKPOINT_RESTORE))

static const struct {
	uint64_t member;
	const char *name;
} capabilities[] = {
	{ CAPABILITY(BPF), "CAP_BPF" },
	{ CAPABILITY(PERFMON), "CAP_PERFMON" },
	{ CAPABILITY(CHECKPOINT_RESTORE), "CAP_CHECKPOINT_RESTORE" },
	{ CAPABILITY(SYS_ADMIN), "CAP_SYS_ADMIN" },
	{ CAPABILITY(SYS_PTRACE), "CAP_SYS_PTRACE" },
	{ CAPABILITY(DAC_READ_SEARCH), "CAP_DAC_READ_SEARCH" },
	{ CAPABILITY(SETUID), "CAP_SETUID" },
	{ CAPABILITY(SETGID), "CAP_SETGID" },
	{ CAPABILITY(KILL), "CAP_KILL" },
};

uint64_t privileges_lacking(uint64_t needed)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct halves[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (syscall(SYS_capget, &header, halves) != 0)
		return 0;

	uint64_t held = (uint64_t)halves[1].effective << 32 | halves[0].effective;

	if (held & CAPABILITY(SYS_ADMIN))
		held |= PARTS_OF_SYS_ADMIN;
	if (held & CAPABILITY(DAC_OVERRIDE))
		held |= CAPABILITY(DAC_READ_SEARCH);
	return needed & ~held;
}

bool privileges_fail(struct error *err, const char *action, uint64_t needed)
{
	const uint64_t lacking = privileges_lacking(needed);
	g_autoptr(GString) names = g_string_new(NULL);

	if (!lacking)
		return fail(err,
			    "no permission to %s, although gctrace has the capabilities; seccomp, "
			    "AppArmor or SELinux may forbid it, or it is root only in a user "
			    "namespace",
			    action);
	for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
		if (lacking & capabilities[i].member)
			g_string_append_printf(names, "%s%s", names->len ? " and " : "",
					       capabilities[i].name);
	if (!(lacking & ~PARTS_OF_SYS_ADMIN))
		g_string_append(names, " (or CAP_SYS_ADMIN)");
	return fail(err, "no permission to %s without %s; %s", action, names->str,
		    geteuid() == 0 ? "gctrace is root, but its container or service must grant that"
				   : "run gctrace as root, with sudo, or grant it that");
}
