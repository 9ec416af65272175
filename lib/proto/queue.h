/* An operation that waits its turn or its answer, and the lists that it waits in. Lock held. */
#ifndef PROTO_QUEUE_H
#define PROTO_QUEUE_H

#include "proto/envelope.h"
#include "proto/protocol.h"
#include "proto/scatter.h"

enum transfer_kind {
	TRANSFER_MESSAGE, /* one that must wait for RMA before it */
	TRANSFER_TAGGED,  /* the same, kept as a whole frame; the remote key is its offer's id */
	TRANSFER_WRITE,
	TRANSFER_READ,
	TRANSFER_ATOMIC
};

enum transfer_role {
	WAITING,
	ACTIVE
};

struct transfer {
	struct transfer *next[2]; /* by role: a long RMA is in both lists at once */
	struct event *operation;
	enum transfer_kind kind;
	enum lane lane;
	bool fenced, has_message, is_waiting, is_active;
	bool is_native;	 /* the remote offset is an address */
	bool is_keyed;	 /* its storage is a struct keyed, which stands for the local region */
	bool is_carrier; /* its operation only carries a frame for the program's */
	uint64_t local_key, local_offset;
	uint64_t remote_key, remote_offset;
	uint64_t length, issued, answered;
	uint64_t fence_serial; /* offers with lower ids must have been received */
	struct region_use use;
	uint32_t hardware_key;
	uint32_t storage_bytes;
	_Alignas(uint64_t) uint8_t storage[]; /* its message, or what its kind needs */
};

struct keyed {
	struct scatter scatter;
	struct envelope notice;
	struct iovec parts[];
};

static inline struct keyed *keyed_of(struct transfer *transfer)
{
	return (struct keyed *)transfer->storage;
}

static inline void queue_push(struct transfer_list *list, enum transfer_role role,
			      struct transfer *transfer)
{
	if (list->head)
		list->tail->next[role] = transfer;
	else
		list->head = transfer;
	list->tail = transfer;
	*(role == WAITING ? &transfer->is_waiting : &transfer->is_active) = true;
}

/* Takes the first transfer off the list, and returns whether it is now in neither. */
static inline bool queue_pop(struct transfer_list *list, enum transfer_role role)
{
	struct transfer *transfer = list->head;

	list->head = transfer->next[role];
	transfer->next[role] = NULL;
	*(role == WAITING ? &transfer->is_waiting : &transfer->is_active) = false;
	return !transfer->is_waiting && !transfer->is_active;
}

static inline bool transfer_has_failed(const struct transfer *transfer)
{
	return transfer->operation->public.send.status != CCI_SUCCESS;
}

static inline void transfer_fail(struct transfer *transfer)
{
	operation_fail(transfer->operation, CCI_ERR_RMA_HANDLE);
}

static inline uint32_t transfer_chunk_at(const struct transfer *transfer, uint64_t position)
{
	return (uint32_t)min_u64(transfer->length - position, RMA_CHUNK_BYTES);
}

/* Whether a message must take its turn as a transfer. */
static inline bool transfers_hold_messages(struct connection *connection)
{
	const struct protocol_state *state = protocol_state_of(connection);

	return (state->waiting.head || state->active_reads || state->awaits_identity) &&
	       connection->public.attribute == CCI_CONN_ATTR_RO;
}

/* NULL without memory. */
struct transfer *transfer_new(struct event *operation, const struct transfer *plan,
			      size_t storage_bytes);
/* Puts it in line, and goes on as operation_start does. */
cci_status_t transfer_start(struct transfer *transfer, int flags, uint64_t bytes);
/* NULL if the operation has none, or none any more. */
struct transfer *transfer_of(const struct event *operation);
void transfer_free(struct transfer *transfer);
/* Frees an operation that could not be started. */
cci_status_t transfer_out_of_memory(struct event *operation);

/* Whether the first that waits may begin. */
bool transfer_may_start(struct connection *connection, const struct transfer *transfer);
/* False if the connection has been condemned for want of memory. */
bool transfer_queue_message(struct transfer *transfer, enum frame_type type);
/* It is in neither list. */
void transfer_finish(struct transfer *transfer);

#endif
