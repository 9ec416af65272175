/* The rules of matching, as searches through two arrays in the order of arrival. */
#ifndef CONFORMANCE_MODEL_H
#define CONFORMANCE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	MODEL_CAPACITY = 512,
	MODEL_ANY_SOURCE = -1
};

struct envelope {
	int source;
	uint32_t channel;
	uint64_t tag;
};

struct model_receive {
	struct envelope wanted;
	uint64_t ignore;
	size_t room;
	size_t min_room; /* 0 unless it is a multi-receive */

	enum {
		RECEIVE_POSTED,
		RECEIVE_ENDED,
		RECEIVE_CANCELLED
	} state;
	size_t used;
	uint32_t matches;
};

struct model_message {
	struct envelope envelope;
	size_t length;

	enum {
		MESSAGE_UNEXPECTED,
		MESSAGE_CLAIMED,
		MESSAGE_MATCHED
	} state;
	const struct model_receive *receive;
	size_t offset;
	size_t stored;
};

struct model {
	struct model_receive receives[MODEL_CAPACITY];
	struct model_message messages[MODEL_CAPACITY];
	uint32_t receive_count;
	uint32_t message_count;
};

void model_arrive(struct model *model, const struct model_message *message);
/* The claimed message is NULL for a receive that names none. */
void model_post(struct model *model, const struct model_receive *receive,
		struct model_message *claimed);
/* NULL if no unexpected message matches. */
struct model_message *model_peek(struct model *model, const struct model_receive *receive);
/* False if it is too late. */
bool model_cancel(struct model_receive *receive);

#endif
