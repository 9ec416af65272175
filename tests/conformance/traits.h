/* How transports differ within what the interface promises. Tests never ask for one by name. */
#ifndef CONFORMANCE_TRAITS_H
#define CONFORMANCE_TRAITS_H

#include <stdbool.h>

struct traits {
	const char *transport;
	/* It is built in and chooses among the others. Its URIs are cci://HOST:PORT?QUERY. */
	bool chooses;
	/* URIs end in HOST:PORT and a service is a port; otherwise PID/ID stands for both. */
	bool has_ports;
	/* It makes its own packets on a UDP port, so it counts them and knows its path. */
	bool is_udp;
	/* The target's library does not see the data of an RMA. */
	bool hardware_rma;
	/* A device cannot be on loopback, and a process that has opened one keeps it open. */
	bool uses_rdma_core;
	/* Each connect costs a TLS handshake. */
	bool is_keyed;
	/* Its datagrams are sealed. It believes no ICMP, so only silence shows a peer's death. */
	bool seals_datagrams;
};

/* Those of the device under test. */
extern struct traits traits;

struct traits traits_of(const char *transport);
void traits_add_key(struct traits *keyed);

#endif
