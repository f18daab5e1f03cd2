/* Where the metrics are served: --listen, and the socket for it. */
#ifndef GCTRACE_SERVE_ADDRESS_H
#define GCTRACE_SERVE_ADDRESS_H

#include "base/error.h"

#include <sys/socket.h>

struct http_address {
	struct sockaddr_storage socket;
	socklen_t size;
	bool every_interface; /* by IPv4 and IPv6 */
};

/* "HOST:PORT", "[V6]:PORT", ":PORT" for every interface, or "PORT" on loopback. */
bool http_parse_address(const char *text, struct http_address *out, struct error *err);
/* Free with g_free(). */
char *http_address_text(const struct http_address *address);
/* A listening socket that does not block, or -1. A port of 0 becomes the one that was chosen. */
int http_listen(struct http_address *address, struct error *err);

#endif
