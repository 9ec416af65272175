#include "trace.h"

#include "network.h"

#include <inttypes.h>

static void print_ack(const struct wire_ack *ack)
{
	for (uint32_t i = 0; i < ack->range_count; i++)
		printf(" ack %" PRIx64 "+%" PRIu64, ack->ranges[i].start,
		       ack->ranges[i].end - ack->ranges[i].start);
	for (uint32_t lane = 0; lane < CCI_CTP_LANES; lane++)
		if (ack->lanes >> lane & 1)
			printf(" lane %u at %" PRIu64 "%s", lane, ack->reports[lane].consumed,
			       ack->reports[lane].stalled ? " stalled" : "");
}

void trace_datagram(const struct datagram *datagram, bool lost)
{
	static const char *const kinds[] = {"?",       "HELLO",	 "REJECT", "COOKIE",
					    "REQUEST", "ACCEPT", "PACKET", "RESET",
					    "GROUP",   "FLIGHT", "SEALED"};
	struct wire_header header;
	struct wire_packet packet;
	struct reader body;

	if (!datagram->to || !datagram_open(datagram, &header, &body))
		return;
	printf("%" PRIu64 " us %u>%u %s id %04x size %u", world.now_ns / MICROSECOND % 10000000000,
	       datagram->from->index, datagram->to->index,
	       kinds[header.kind <= WIRE_SEALED ? header.kind : 0], (uint16_t)header.id,
	       datagram->length);
	if (header.kind == WIRE_PACKET && wire_read_packet(&body, &header, &packet)) {
		printf(" number %" PRIx64 " flags %x", packet.number, header.flags);
		if (header.flags & WIRE_DATA)
			printf(" data %u:%" PRIu64 "+%zu", header.detail, packet.offset,
			       packet.data_length);
		if (header.flags & WIRE_ACK)
			print_ack(&packet.ack);
	}
	puts(lost ? " LOST" : "");
	fflush(stdout);
}
