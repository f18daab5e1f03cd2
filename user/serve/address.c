#include "serve/address.h"

#include "base/file.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

/* One IPv6 socket serves both protocols. A kernel or a sandbox may have no IPv6. */
static const char *wildcard(void)
{
	scoped_fd fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return fd >= 0 ? "::" : "0.0.0.0";
}

/* With no hosts file, "localhost" would be asked of a name server. */
static const char *name_to_look_up(const char *host)
{
	if (!g_ascii_strcasecmp(host, "localhost") && access(_PATH_HOSTS, R_OK) < 0)
		return "127.0.0.1";
	return *host ? host : wildcard();
}

bool http_parse_address(const char *text, struct http_address *out, struct error *err)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	char *colon = strrchr(copy, ':'), *host = colon ? copy : "127.0.0.1";
	const char *port = colon ? colon + 1 : copy;
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found;

	if (colon)
		*colon = '\0';
	if (colon && *host == '[' && colon[-1] == ']') {
		colon[-1] = '\0';
		host++;
	}
	if (strchr(host, '/') || !g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL))
		return fail(err, "\"%s\" is not ADDR:PORT, such as 127.0.0.1:9747", text);

	out->every_interface = !*host;

	int failure = getaddrinfo(name_to_look_up(host), port, &hints, &found);

	if (failure)
		return fail(err, "\"%s\" is not an address: %s", host, gai_strerror(failure));
	out->size = found->ai_addrlen;
	memcpy(&out->socket, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return true;
}

char *http_address_text(const struct http_address *address)
{
	char host[NI_MAXHOST] = "?", port[NI_MAXSERV] = "?";

	getnameinfo((const struct sockaddr *)&address->socket, address->size, host, sizeof(host),
		    port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
	return g_strdup_printf(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

int http_listen(struct http_address *address, struct error *err)
{
	struct sockaddr *name = (struct sockaddr *)&address->socket;
	scoped_fd fd = socket(name->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	g_autofree char *text = http_address_text(address);
	const int on = 1, off = 0;

	/* The default is net.ipv6.bindv6only. */
	if (fd >= 0 && address->every_interface && name->sa_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
	    bind(fd, name, address->size) == 0 && listen(fd, SOMAXCONN) == 0 &&
	    getsockname(fd, name, &address->size) == 0)
		return g_steal_fd(&fd);
	fail(err, "cannot listen on %s: %s; --listen chooses another address", text,
	     g_strerror(errno));
	return -1;
}
