#include "libfabric/name.h"

#include "util/stdio_guard.h"

#include <arpa/inet.h>
#include <netdb.h>

#define SEPARATOR "://"

static bool look_up(const char *node, const char *service, int family, int flags, union name *name)
{
	struct addrinfo hints = {
		.ai_flags = flags, .ai_family = family, .ai_socktype = SOCK_STREAM};
	struct addrinfo *found = NULL;

	stdio_hold();

	int failure = getaddrinfo(node, service, &hints, &found);

	(void)stdio_release(-1);
	if (failure)
		return false;
	memset(name, 0, sizeof(*name));
	memcpy(name, found->ai_addr, min_u64(found->ai_addrlen, sizeof(*name)));
	freeaddrinfo(found);
	return true;
}

static const char *setting_of(cci_device_t *device, const char *key)
{
	cci_setting_t *const *settings = NULL;

	if (cci_get_settings(device, &settings) != CCI_SUCCESS)
		return NULL;
	while (*settings && strcmp((*settings)->key, key) != 0)
		settings++;
	return *settings ? (*settings)->value : NULL;
}

bool naming_of(cci_device_t *device, struct naming *naming)
{
	const char *ip = setting_of(device, "ip");

	memset(naming, 0, sizeof(*naming));
	naming->device = device;
	naming->format = TEXT_FORMAT;
	naming->bytes = sizeof(naming->own.text);
	if (!ip)
		return true;
	if (!look_up(ip, NULL, AF_INET, 0, &naming->own) &&
	    !look_up(ip, NULL, AF_INET6, 0, &naming->own))
		return false;
	naming->format = naming->own.any.sa_family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
	naming->bytes = naming->format == FI_SOCKADDR_IN ? sizeof(struct sockaddr_in)
							 : sizeof(struct sockaddr_in6);
	return true;
}

static size_t extra_offset(const struct naming *naming)
{
	if (naming->format == TEXT_FORMAT)
		return offsetof(union name, text.extra);
	return naming->format == FI_SOCKADDR_IN ? offsetof(struct sockaddr_in, sin_zero)
						: offsetof(struct sockaddr_in6, sin6_flowinfo);
}

static struct name_extra extra_of(const struct naming *naming, const union name *name)
{
	struct name_extra extra;

	memcpy(&extra, (const char *)name + extra_offset(naming), sizeof(extra));
	return (struct name_extra){ntohs(extra.verbs_port), ntohs(extra.slot)};
}

uint16_t name_slot(const struct naming *naming, const union name *name)
{
	return extra_of(naming, name).slot;
}

bool name_read(const struct naming *naming, const void *bytes, size_t length, union name *name)
{
	if (!bytes || length < naming->bytes)
		return false;
	memset(name, 0, sizeof(*name));
	memcpy(name, bytes, naming->bytes);
	if (naming->format == TEXT_FORMAT)
		return memchr(name->text.uri, '\0', sizeof(name->text.uri)) &&
		       strstr(name->text.uri, SEPARATOR);
	return name->any.sa_family == naming->own.any.sa_family;
}

static bool read_location(const struct naming *naming, const char *location, union name *name)
{
	char text[URI_BYTES];

	(void)snprintf(text, sizeof(text), "%.*s", (int)strcspn(location, "?"), location);

	char *port = strrchr(text, ':');
	bool has_brackets = text[0] == '[';

	if (!port || port == text)
		return false;
	*port = '\0';
	port[-has_brackets] = '\0';
	return look_up(text + has_brackets, port + 1, naming->own.any.sa_family, AI_V4MAPPED, name);
}

bool name_from_uri(const struct naming *naming, const char *uri, uint16_t slot, union name *name)
{
	const char *separator = strstr(uri, SEPARATOR);
	const char *verbs = strstr(uri, "?verbs=");
	struct name_extra extra = {.slot = htons(slot)};

	if (!separator)
		return false;
	if (naming->format == TEXT_FORMAT) {
		memset(name, 0, sizeof(*name));
		if ((size_t)snprintf(name->text.uri, sizeof(name->text.uri), "%s", uri) >=
		    sizeof(name->text.uri))
			return false;
	} else if (!read_location(naming, separator + strlen(SEPARATOR), name)) {
		return false;
	} else if (verbs) {
		extra.verbs_port = htons((uint16_t)strtoul(strchr(verbs, '=') + 1, NULL, 10));
	}
	memcpy((char *)name + extra_offset(naming), &extra, sizeof(extra));
	return true;
}

bool name_resolve(const struct naming *naming, const char *node, const char *service,
		  uint64_t flags, union name *name)
{
	if (node && strstr(node, SEPARATOR))
		return !service && name_from_uri(naming, node, 0, name);
	if (naming->format == TEXT_FORMAT ||
	    !look_up(node, service ? service : "0", naming->own.any.sa_family,
		     flags & FI_NUMERICHOST ? AI_NUMERICHOST : 0, name))
		return false;
	if (!node) {
		/* Both families keep the port in the same place. */
		uint16_t port = name->v4.sin_port;

		*name = naming->own;
		name->v4.sin_port = port;
	}
	return true;
}

static void write_location(const union name *name, char *text, size_t room)
{
	bool is_v4 = name->any.sa_family == AF_INET;
	char host[INET6_ADDRSTRLEN];

	(void)inet_ntop(name->any.sa_family,
			is_v4 ? (const void *)&name->v4.sin_addr
			      : (const void *)&name->v6.sin6_addr,
			host, sizeof(host));
	(void)snprintf(text, room, is_v4 ? "%s:%u" : "[%s]:%u", host, ntohs(name->v4.sin_port));
}

void name_to_uri(const struct naming *naming, const union name *name, char uri[URI_BYTES])
{
	bool is_auto = strcmp(naming->device->transport, "auto") == 0;
	uint16_t verbs_port = is_auto ? extra_of(naming, name).verbs_port : 0;
	char location[INET6_ADDRSTRLEN + sizeof("[]:65535")];

	if (naming->format == TEXT_FORMAT) {
		(void)snprintf(uri, URI_BYTES, "%s", name->text.uri);
		return;
	}
	write_location(name, location, sizeof(location));
	if (verbs_port)
		(void)snprintf(uri, URI_BYTES, "cci" SEPARATOR "%s?verbs=%u", location, verbs_port);
	else
		(void)snprintf(uri, URI_BYTES, "%.40s" SEPARATOR "%s",
			       is_auto ? "cci" : naming->device->transport, location);
}

const char *name_to_service(const struct naming *naming, const union name *name,
			    char service[URI_BYTES])
{
	if (naming->format == TEXT_FORMAT)
		return NULL;
	if (name_same_host(name, &naming->own))
		(void)snprintf(service, URI_BYTES, "%u", ntohs(name->v4.sin_port));
	else
		write_location(name, service, URI_BYTES);
	return strcmp(service, "0") == 0 ? NULL : service;
}

bool name_is_wildcard(const union name *name)
{
	return name->any.sa_family == AF_INET ? name->v4.sin_addr.s_addr == INADDR_ANY
					      : IN6_IS_ADDR_UNSPECIFIED(&name->v6.sin6_addr);
}

bool name_is_loopback(const union name *name)
{
	return name->any.sa_family == AF_INET
		       ? ntohl(name->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
		       : IN6_IS_ADDR_LOOPBACK(&name->v6.sin6_addr);
}

bool name_same_host(const union name *a, const union name *b)
{
	if (a->any.sa_family != b->any.sa_family)
		return false;
	return a->any.sa_family == AF_INET
		       ? a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr
		       : memcmp(&a->v6.sin6_addr, &b->v6.sin6_addr, sizeof(struct in6_addr)) == 0;
}

int name_hand_over(const struct naming *naming, const union name *name, void *buffer,
		   size_t *length)
{
	size_t room = buffer ? *length : 0;

	if (room)
		memcpy(buffer, name, min_u64(room, naming->bytes));
	*length = naming->bytes;
	return room < naming->bytes ? -FI_ETOOSMALL : 0;
}
