/* What the transports that bind an IP address and a port have in common. */
#ifndef COMMON_BINDING_H
#define COMMON_BINDING_H

#include "sys/address.h"

#include <errno.h>
#include <unistd.h>

enum {
	FIRST_UNPRIVILEGED_PORT = 1024
};

/* Explains an errno of listening. CCI_SUCCESS means that neither address nor port is to blame. */
static inline cci_status_t binding_blame(const struct cci_ctp_core *upcalls, int error,
					 const char *protocol, unsigned port)
{
	if (error == EADDRINUSE && port)
		return upcalls->fail(CCI_EBUSY, "%s port %u is in use; choose another", protocol,
				     port);
	if (error == EADDRINUSE)
		return upcalls->fail(CCI_EBUSY,
				     "no %s port is free; widen net.ipv4.ip_local_port_range",
				     protocol);
	if (error == EACCES && port && port < FIRST_UNPRIVILEGED_PORT)
		return upcalls->fail(CCI_EINVAL,
				     "%s port %u needs privileges; choose one from 1024 up",
				     protocol, port);
	if (error == EAFNOSUPPORT)
		return upcalls->fail(CCI_EADDRNOTAVAIL,
				     "the host lacks the device's address family, or a sandbox "
				     "forbids it to this process");
	if (error == EADDRNOTAVAIL)
		return upcalls->fail(CCI_EADDRNOTAVAIL,
				     "this host does not have the device's address");
	return CCI_SUCCESS;
}

/* A connection is multicast if and only if its peer is a group. */
static inline cci_status_t binding_check_peer(const struct cci_ctp_core *upcalls, bool multicast,
					      const union cci_ctp_address *peer)
{
	if (multicast == address_is_group(peer))
		return CCI_SUCCESS;
	return upcalls->fail(CCI_EINVAL, multicast
						 ? "a multicast connection needs a group's address"
						 : "a group's address needs UU_MC_TX or UU_MC_RX");
}

/* Gives the errno of binding any port there and, with a peer, of routing to it. Sends nothing. */
static inline int binding_try(const struct cci_ctp_core *upcalls, union cci_ctp_address local,
			      const union cci_ctp_address *peer)
{
	int fd = CCI_CTP_NEW_DESCRIPTOR(
		upcalls, socket(local.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
	int error = 0;

	if (fd < 0)
		return errno;
	address_set_port(&local, 0);
	if (bind(fd, &local.any, address_length(&local)) != 0 ||
	    (peer && connect(fd, &peer->any, address_length(peer)) != 0))
		error = errno;
	(void)close(fd);
	return error;
}

/* Whether the address has left the host. */
static inline bool binding_is_gone(const struct cci_ctp_core *upcalls,
				   const union cci_ctp_address *local)
{
	int error = binding_try(upcalls, *local, NULL);

	return error == EADDRNOTAVAIL || error == ENODEV;
}

#endif
