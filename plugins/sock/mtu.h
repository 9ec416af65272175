/*
 * The largest datagram that a path carries, found without ICMP. It starts at what both ends
 * allow, falls to the floor if only large packets are lost, and searches upwards from there.
 */
#ifndef SOCK_MTU_H
#define SOCK_MTU_H

#include <stdbool.h>
#include <stdint.h>

struct mtu {
	uint64_t search_ns; /* when the next probe may go; NEVER while one is out or none is needed
			     */
	uint64_t proven_number;	 /* the last acked packet of the present size */
	uint64_t suspect_number; /* losses before this one belong to a round already counted */
	uint16_t size, most;
	uint16_t too_large; /* the smallest size that has failed in this search; 0 for none */
	uint16_t suspect_size;
	uint8_t suspect_rounds;
	uint8_t probe_failures;
};

void mtu_init(struct mtu *mtu, uint16_t most);

void mtu_on_acked(struct mtu *mtu, uint64_t number, uint16_t size);
/* Returns whether the size fell. */
bool mtu_on_lost(struct mtu *mtu, uint64_t number, uint16_t size, uint64_t next_number);

/* Starts a probe and returns its size. Call it only once search_ns has come. */
uint16_t mtu_start_probe(struct mtu *mtu);
void mtu_end_probe(struct mtu *mtu, uint16_t size, bool acked, uint64_t now_ns);

#endif
