/* One pipe's state, shared by the files of this directory. */
#ifndef CORE_STREAM_STATE_H
#define CORE_STREAM_STATE_H

#include "core/endpoint.h"
#include "core/stream/wire.h"

struct stream_lane {
	uint64_t sent, limit;
	uint64_t rewound_from; /* what is sent again is copied, in case a fetch was what failed */
	uint64_t incoming;     /* the offset of the next byte that will be kept */
};

enum __attribute__((packed)) stream_stage {
	STAGE_SILENT, /* between greetings, or after the last record */
	STAGE_GREETING,
	STAGE_RECORDS
};

/* The sets of lanes have a bit for each. */
struct stream {
	struct connection *connection;
	struct vault *vault; /* NULL if its bytes go into the pipe as they are */
	struct list ready;
	struct list lagging; /* or of the greeters */
	struct stream_lane lanes[CCI_CTP_LANES];

	enum stream_stage stage; /* of the output */
	uint8_t verdict;
	uint16_t greeting_sent;
	uint8_t next_lane;
	uint8_t owed_reports, owed_rewinds, owed_rewounds;
	bool reports_are_due;
	bool data_goes_first; /* and the reports in the next output */
	bool wants_report;    /* at once, for the last of what is queued */
	bool owes_ping, owes_pong, owes_close;
	bool is_ending; /* only what is owed may still leave */

	bool is_greeted;
	bool is_greeter;
	bool has_ticket;  /* one has been given on this pipe */
	uint8_t dropping; /* lanes whose data is ignored until they are rewound */
	uint8_t header_length;
	uint8_t header[GREETING_BYTES];
	struct stream_record arriving; /* its value is the payload still to come */
	uint32_t unreported_bytes;
	struct stream_greeting theirs;
	uint16_t data_filled;
	uint8_t *data; /* of a request that is arriving */
};

static inline uint8_t lane_bit(uint32_t lane)
{
	return (uint8_t)(1U << lane);
}

static inline void stream_make_ready(struct stream *stream)
{
	if (!list_is_linked(&stream->ready))
		list_append(&stream->connection->link->streams.ready, &stream->ready);
}

/* Has the greeting sent with this verdict. */
void stream_greet(struct stream *stream, enum stream_verdict verdict);
void stream_greet_server(struct stream *stream);
void stream_stop_being_greeter(struct stream *stream);
/* Breaks the connection, because the peer has sent what the predicate says. */
void stream_refuse_input(struct stream *stream, const char *what);

/* stream_output and stream_input, within any vault. */
size_t stream_clear_output(struct stream *stream, uint8_t *buffer, size_t room,
			   struct cci_ctp_loan *loan);
void stream_clear_input(struct stream *stream, struct reader input);

/* vault.c: the handshake of a keyed device, and then the sealing. False without memory. */
bool vault_open(struct stream *stream, bool is_client);
void vault_close(struct stream *stream);
size_t vault_output(struct stream *stream, uint8_t *buffer, size_t room);
void vault_input(struct stream *stream, struct reader input);

/* These take from the input, or add to the output, as much of the greeting as they can. */
void greeting_take(struct stream *stream, struct reader *input);
void greeting_give(struct stream *stream, struct writer *output);

#endif
