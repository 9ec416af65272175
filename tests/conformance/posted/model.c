#include "model.h"

static bool matches(const struct model_receive *receive, const struct model_message *message)
{
	const struct envelope *wanted = &receive->wanted;
	const struct envelope *sent = &message->envelope;

	return (wanted->source == MODEL_ANY_SOURCE || wanted->source == sent->source) &&
	       wanted->channel == sent->channel &&
	       (wanted->tag | receive->ignore) == (sent->tag | receive->ignore);
}

static void offer(struct model_receive *receive, struct model_message *message)
{
	size_t left = receive->room - receive->used;

	if (receive->matches > 0 && message->length > left) {
		receive->state = RECEIVE_ENDED;
		return;
	}
	message->state = MESSAGE_MATCHED;
	message->receive = receive;
	message->offset = receive->used;
	message->stored = message->length < left ? message->length : left;
	receive->matches++;
	receive->used += (message->stored + 7) / 8 * 8;
	if (receive->min_room == 0 || receive->used + receive->min_room > receive->room)
		receive->state = RECEIVE_ENDED;
}

void model_arrive(struct model *model, const struct model_message *message)
{
	struct model_message *arrived = &model->messages[model->message_count++];

	*arrived = *message;
	for (uint32_t i = 0; i < model->receive_count && arrived->state != MESSAGE_MATCHED; i++)
		if (model->receives[i].state == RECEIVE_POSTED &&
		    matches(&model->receives[i], arrived))
			offer(&model->receives[i], arrived);
}

struct model_message *model_peek(struct model *model, const struct model_receive *receive)
{
	for (uint32_t i = 0; i < model->message_count; i++)
		if (model->messages[i].state == MESSAGE_UNEXPECTED &&
		    matches(receive, &model->messages[i]))
			return &model->messages[i];
	return NULL;
}

void model_post(struct model *model, const struct model_receive *receive,
		struct model_message *claimed)
{
	struct model_receive *posted = &model->receives[model->receive_count++];
	struct model_message *message = claimed ? claimed : model_peek(model, receive);

	*posted = *receive;
	for (; message && posted->state == RECEIVE_POSTED; message = model_peek(model, posted))
		offer(posted, message);
}

bool model_cancel(struct model_receive *receive)
{
	if (receive->state != RECEIVE_POSTED)
		return false;
	receive->state = RECEIVE_CANCELLED;
	return true;
}
