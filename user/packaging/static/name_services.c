/*
 * A static glibc still loads the modules that /etc/nsswitch.conf names, such as sss or systemd.
 * They bring in the machine's own libc, and crash unless that is of the same version. So only the
 * services that are built in are used.
 */
#include <nss.h>

__attribute__((constructor)) static void use_built_in_services(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("initgroups", "files");
	__nss_configure_lookup("hosts", "files dns");
}
