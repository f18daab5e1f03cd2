#include "inject/identity.h"

#include <grp.h>
#include <pwd.h>
#include <stdint.h>
#include <unistd.h>

/* To setresuid(), the next number means "no change", which would leave the command root. */
#define MAX_ID (UINT32_MAX - 1)

static bool read_id(const char *variable, uint32_t *id, struct error *err)
{
	const char *text = g_getenv(variable);
	guint64 number;

	if (!text || !g_ascii_string_to_unsigned(text, 10, 0, MAX_ID, &number, NULL))
		return fail(err,
			    "%s is \"%s\", which is not an id; correct it, "
			    "or unset SUDO_UID to run the command as root",
			    variable, text ? text : "");
	*id = number;
	return true;
}

static void set_variable(struct identity *identity, const char *name, const char *value)
{
	identity->environment = value ? g_environ_setenv(identity->environment, name, value, TRUE)
				      : g_environ_unsetenv(identity->environment, name);
}

/* A uid with no account, as is common in containers, gets one group and nothing of root's. */
static void read_account(struct identity *identity)
{
	const struct passwd *account = getpwuid(identity->uid);
	g_autofree char *name = account ? g_strdup(account->pw_name) : NULL;

	/* The static file cannot ask a directory service such as LDAP. */
	if (!account && g_getenv("SUDO_USER"))
		say("found no account for %s, so the command gets HOME=/ and only its main group",
		    g_getenv("SUDO_USER"));
	set_variable(identity, "HOME", account ? account->pw_dir : "/");
	set_variable(identity, "USER", name);
	set_variable(identity, "LOGNAME", name);

	identity->group_count = 1;
	identity->groups = g_memdup2(&identity->gid, sizeof(gid_t));
	while (name &&
	       getgrouplist(name, identity->gid, identity->groups, &identity->group_count) < 0)
		identity->groups = g_renew(gid_t, identity->groups, identity->group_count);
}

struct identity *identity_for_command(struct error *err)
{
	g_autoptr(identity_t) identity = g_new0(struct identity, 1);

	identity->environment = g_get_environ();
	identity->from_sudo = geteuid() == 0 && g_getenv("SUDO_UID");
	if (identity->from_sudo) {
		if (!read_id("SUDO_UID", &identity->uid, err) ||
		    !read_id("SUDO_GID", &identity->gid, err))
			return NULL;
		read_account(identity);
	}
	return g_steal_pointer(&identity);
}

void identity_free(struct identity *identity)
{
	if (!identity)
		return;
	g_strfreev(identity->environment);
	g_free(identity->groups);
	g_free(identity);
}

bool identity_assume(const struct identity *identity)
{
	return !identity->from_sudo ||
	       (setgroups(identity->group_count, identity->groups) == 0 &&
		setresgid(identity->gid, identity->gid, identity->gid) == 0 &&
		setresuid(identity->uid, identity->uid, identity->uid) == 0);
}
