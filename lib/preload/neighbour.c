/* How to find things in this network namespace. */
#include "preload/link.h"
#include "preload/own.h"
#include "preload/rendezvous.h"
#include "util/stdio_guard.h"

#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct question {
	struct nlmsghdr header;
	struct inet_diag_req_v2 request;
};

struct answer {
	struct nlmsghdr header;
	struct inet_diag_msg socket;
};

static struct question question_about(const struct ends *ends)
{
	const bool is_ipv4 = address_is_ipv4(&ends->peer);
	const size_t start = is_ipv4 ? ADDRESS_IPV4_OFFSET : 0;
	struct question question = {
		.header = {sizeof(question), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
		.request = {.sdiag_family = is_ipv4 ? AF_INET : AF_INET6,
			    .sdiag_protocol = IPPROTO_TCP,
			    .id = {.idiag_sport = htons(ends->peer.port),
				   .idiag_dport = htons(ends->local.port),
				   .idiag_if = ends->peer.zone,
				   .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};

	memcpy(question.request.id.idiag_src, ends->peer.ip.s6_addr + start,
	       sizeof(ends->peer.ip) - start);
	memcpy(question.request.id.idiag_dst, ends->local.ip.s6_addr + start,
	       sizeof(ends->local.ip) - start);
	return question;
}

bool neighbour_find(const struct ends *ends, uint64_t *inode)
{
	const struct question question = question_about(ends);
	struct answer answer = {0};
	int fd = NEW_DESCRIPTOR(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
	/* The kernel answers with a listener on that port if it has no such connection. */
	bool is_here = send(fd, &question, sizeof(question), 0) == sizeof(question) &&
		       recv(fd, &answer, sizeof(answer), MSG_DONTWAIT) == sizeof(answer) &&
		       answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
		       answer.socket.idiag_state != TCP_LISTEN;

	own_close(&fd);
	*inode = answer.socket.idiag_inode;
	return is_here;
}

static bool read_field(const char *text, const char *label, int base, uint64_t *value)
{
	const char *at = strstr(text, label);

	if (at)
		*value = strtoull(at + strlen(label), NULL, base);
	return at != NULL;
}

bool neighbour_read_holding(pid_t pid, uint32_t fd, struct holding *holding)
{
	char path[64];
	char text[256] = "";

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/fdinfo/%u", pid, fd);
	else
		snprintf(path, sizeof(path), "/proc/self/fdinfo/%u", fd);

	int file = open(path, O_RDONLY | O_CLOEXEC);
	bool is_read = file >= 0 && read(file, text, sizeof(text) - 1) > 0;

	own_close(&file);
	return is_read && read_field(text, "\nflags:", 8, &holding->flags) &&
	       read_field(text, "\nmnt_id:", 10, &holding->mount) &&
	       read_field(text, "\nino:", 10, &holding->inode);
}

struct unix_name unix_name_of(const char *kind, const void *bytes, size_t length)
{
	struct unix_name name = {.address.un.sun_family = AF_UNIX};
	char *const path = name.address.un.sun_path;
	char *const end = path + sizeof(name.address.un.sun_path);
	char *at = path + 1;

	at += snprintf(at, (size_t)(end - at), "cci-preload/%d/%s/", LINK_VERSION, kind);
	for (size_t i = 0; i < length; i++)
		at += snprintf(at, (size_t)(end - at), "%02x", ((const uint8_t *)bytes)[i]);
	name.length = (socklen_t)(at - (char *)&name.address);
	return name;
}
