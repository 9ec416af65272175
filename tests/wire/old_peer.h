/*
 * A peer of wire version 2, on a real socket. It uses no header or source of the library's, so a
 * change that both of the library's ends agree on still shows here.
 */
#ifndef WIRE_OLD_PEER_H
#define WIRE_OLD_PEER_H

#include "recording.h"
#include "support/node.h"

#include <netinet/in.h>

enum {
	LANES = 3,
	/* As the recordings say. */
	OLD_MAX_MESSAGE = 0x1234,
	OLD_MAX_DATAGRAM = 0x500
};

/* A unit is a datagram, a greeting or a record. */
struct carrier {
	const char *transport;
	const char *recording;
	const char *settings;
	/* Readies the socket for a request to the library. */
	void (*approach)(void);
	/* Makes the socket for the library to call. */
	void (*listen)(void);
	void (*send)(struct bytes *unit);
	/* Reads the socket once. */
	void (*receive)(void);
	void (*send_lane)(uint8_t lane, const struct bytes *bytes);
	void (*report)(uint8_t lane, uint64_t consumed);
};

/* A session's keys. It seals all after the first clear_length bytes. */
struct sealer {
	void (*seal)(struct bytes *bytes, size_t clear_length);
	void (*unseal)(struct bytes *bytes, size_t clear_length);
};

enum {
	SEAL_BYTES = 24
};

extern const struct carrier datagram_carrier;
extern const struct carrier pipe_carrier;

extern struct old_peer {
	const struct carrier *carrier;
	int socket;
	bool is_keyed;
	const struct sealer *sealer; /* once the handshake has made one */
} old_peer;

/* The endpoint under test. */
extern struct node library;

/* Loads the recordings, and opens that endpoint with these lines in its section. */
void old_peer_start(const struct carrier *carrier, const char *lines, int endpoint_flags);
void old_peer_stop(void);
struct sockaddr_in library_address(void);
/* Binds the socket to a free port of loopback. */
void old_peer_open_socket(int type);
const char *old_peer_uri(void);

void play(const char *entry);
/* A unit like this must come, or have come. Others, such as resends, are passed over. */
void expect(const char *entry);

void play_frame(uint8_t lane, const char *entry);
/* The lane's next bytes must be these. */
void expect_frame(uint8_t lane, const char *entry);
/* Reports the frames that were expected as consumed. */
void consume_frames(uint8_t lane);

/* The whole handshake, with the library as the server. */
cci_connection_t *connect_with(const char *request);

/* For the carriers. */
void old_peer_take_unit(const uint8_t *at, size_t length);
void old_peer_take_lane(uint8_t lane, uint64_t offset, const uint8_t *at, size_t length);

/* Sends the entry with no length or checksum added. */
void datagram_play_verbatim(const char *entry);
void datagram_aim_at(struct sockaddr_in address);
/* Opens the pipe, and says nothing. */
void pipe_call_library(void);

#endif
