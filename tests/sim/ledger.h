/* The record of every connection and operation in a scenario, and the promises checked on it. */
#ifndef SIM_LEDGER_H
#define SIM_LEDGER_H

#include "content.h"
#include "host.h"

enum {
	MAX_PAIRS = 48,
	MAX_DEEDS = 256
};

enum deed_kind {
	DEED_SEND,
	DEED_WRITE,
	DEED_READ
};

struct buffer {
	struct host *host;
	uint8_t *bytes;
	uint64_t length;
	struct cci_rma_handle handle;
	bool registered;
	bool is_leased;
	uint8_t *revoked_bytes;
};

/* One send or RMA. */
struct deed {
	struct side *side;
	uint32_t index;
	enum deed_kind kind;
	int flags;
	bool has_message;
	uint32_t message_length;
	uint8_t *lent; /* the message, while NO_COPY lets the library read it */
	uint64_t rma_length;
	struct buffer local, remote;
	bool must_be_refused; /* its remote handle is wrong from the start */
	bool may_be_refused;  /* a region was deregistered under it */
	bool is_too_late;     /* the peer had given the connection up before it began */
	bool completed, delivered;
	cci_status_t status;
};

/* One end of a connection. */
struct side {
	struct pair *pair;
	struct side *other;
	struct host *host;
	cci_connection_t *connection;
	bool awaits_outcome; /* CONNECT or ACCEPT */
	bool gone;	     /* disconnected, or its endpoint was destroyed */
	bool endpoint_gone;
	bool was_sound;	  /* nothing had had a cause to fail when its endpoint began to close */
	bool was_drained; /* and the destroy then said that it had dropped nothing */
	bool broken;
	bool keepalive_fired;
	uint32_t deed_count;
	uint32_t next_completion, next_delivery, next_moved;
	struct deed *deeds[MAX_DEEDS];
};

struct pair {
	uint32_t index;
	cci_conn_attribute_t attribute;
	uint32_t data_length;
	bool requested, rejected;
	bool may_fail; /* an end closed, died or is impatient */
	struct side client, server;
};

struct ledger {
	uint32_t pair_count;
	struct pair *pairs[MAX_PAIRS];
	bool all_may_fail;
	uint64_t offered_bytes;
	uint64_t successes, failures;
};

extern struct ledger ledger;

uint32_t deed_tag(const struct deed *deed);

struct pair *ledger_add_pair(struct host *client, struct host *server,
			     cci_conn_attribute_t attribute);
void deed_release(struct deed *deed);
void buffer_deregister(struct buffer *buffer);
/* Deregistering such a buffer sleeps, so it is left to its own host's program to revoke. */
bool buffer_is_leased(struct buffer *buffer);
void buffer_revoke(struct buffer *buffer);

/* Each checks one event. */
struct pair *ledger_on_request(const struct host *host, const cci_event_connect_request_t *request);
void ledger_on_outcome(struct side *side, cci_status_t status, cci_connection_t *connection);
void ledger_on_completion(struct deed *deed, cci_status_t status);
void ledger_on_message(struct side *side, const uint8_t *bytes, uint32_t length);
/* Memory may have changed: an RMA that has begun must not have passed one that it waits for. */
void ledger_check_rma_order(struct side *side);
void ledger_before_close(const struct host *host);
void ledger_on_clean_close(const struct host *host);
/* Call it before the endpoint is destroyed, and again after. */
void ledger_on_host_gone(const struct host *host);

/* Whether some operation or handshake has yet to complete. */
bool ledger_is_waiting(void);
/* The last checks, once every event has been taken. */
void ledger_audit(void);
void ledger_clear(void);

#endif
