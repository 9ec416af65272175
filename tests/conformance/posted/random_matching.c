/*
 * Seeded random operations, given to the library and to the model. A receive's index is its
 * context, and a message's index is its side data and the seed of its pattern.
 */
#include "model.h"
#include "posted.h"

#define AGREE(condition) REQUIRE(condition, "seed %u departs from the model: %s", seed, #condition)

enum {
	SOURCES = 3,
	CHANNELS = 2,
	TAGS = 4
};

static struct pair sources[SOURCES];
static uint32_t seed;
static uint64_t random_state;

static struct {
	struct model model;
	cci_counter_t *sent;
	struct {
		uint8_t *buffer;
		uint32_t matches;
		bool has_ended;
	} receives[MODEL_CAPACITY];
	struct {
		uint8_t *bytes;
		uint64_t claim;
		bool has_arrived;
	} messages[MODEL_CAPACITY];
	uint32_t ended_count;
} run;

static uint32_t draw(uint32_t bound)
{
	random_state = random_state * UINT64_C(6364136223846793005) + 1;
	return (uint32_t)(random_state >> 33) % bound;
}

/* Tags that differ at both ends of the word. */
static uint64_t draw_tag(void)
{
	uint64_t bits = draw(TAGS);

	return (bits >> 1) << 63 | (bits & 1);
}

static size_t draw_length(void)
{
	if (draw(12) == 0)
		return CCI_OP_EAGER_BYTES - 8 + draw(64);
	return draw(4) == 0 ? draw(2 * CCI_OP_INLINE_BYTES) : draw(40);
}

static struct model_receive draw_receive(void)
{
	struct model_receive receive = {0};

	receive.wanted.source = draw(2) ? MODEL_ANY_SOURCE : (int)draw(SOURCES);
	receive.wanted.channel = draw(CHANNELS);
	receive.wanted.tag = draw_tag();
	receive.ignore = draw(2) ? 0 : draw_tag();
	receive.room = draw(4) == 0 ? LONG_BYTES : draw_length();
	return receive;
}

static cci_op_t op_of(const struct model_receive *receive)
{
	int source = receive->wanted.source;

	return *OP(RECV, .connection = source == MODEL_ANY_SOURCE ? NULL : sources[source].server,
		   .channel = receive->wanted.channel, .tag = receive->wanted.tag,
		   .ignore = receive->ignore, .min_room = receive->min_room);
}

static void check_match(const struct outcome *match)
{
	const cci_details_t *details = &match->details;

	AGREE(details->flags == CCI_FLAG_DATA && details->data < run.model.message_count);
	const struct model_message *message = &run.model.messages[details->data];

	AGREE(message->receive == &run.model.receives[match->number]);
	AGREE(!run.messages[details->data].has_arrived);
	AGREE(match->status == (message->stored < message->length ? CCI_EMSGSIZE : CCI_SUCCESS));
	AGREE(match->connection == sources[message->envelope.source].server);
	AGREE(details->tag == message->envelope.tag);
	AGREE(details->channel == message->envelope.channel);
	AGREE(details->length == message->length && details->stored == message->stored);
	AGREE(details->buffer == run.receives[match->number].buffer + message->offset);
	AGREE(pattern_holds(details->buffer, message->stored, (uint32_t)details->data));
	run.messages[details->data].has_arrived = true;
	run.receives[match->number].matches++;
}

static void check(const struct outcome *outcome)
{
	AGREE(outcome->number < run.model.receive_count);
	const struct model_receive *receive = &run.model.receives[outcome->number];
	bool is_last = outcome->type == (receive->min_room ? CCI_EVENT_RELEASED : CCI_EVENT_MATCH);

	AGREE(!run.receives[outcome->number].has_ended);
	AGREE(is_last || outcome->type == CCI_EVENT_MATCH);
	if (outcome->type == CCI_EVENT_MATCH && outcome->status != CCI_ECANCELED)
		check_match(outcome);
	if (!is_last)
		return;
	AGREE(receive->state ==
	      (outcome->status == CCI_ECANCELED ? RECEIVE_CANCELLED : RECEIVE_ENDED));
	AGREE(run.receives[outcome->number].matches == receive->matches);
	run.receives[outcome->number].has_ended = true;
	run.ended_count++;
}

/* False for a plain message. */
static bool check_next_event(void)
{
	struct outcome outcome = outcome_of(next_event(&server));

	if (outcome.type != CCI_EVENT_RECV)
		check(&outcome);
	return outcome.type != CCI_EVENT_RECV;
}

static void send_one(int source)
{
	struct model_message message = {.envelope.source = source};
	uint32_t index = run.model.message_count;
	static const int levels[] = {0, 0, CCI_FLAG_AT_REUSE, CCI_FLAG_AT_MATCH};

	message.envelope.channel = draw(CHANNELS);
	message.envelope.tag = draw_tag();
	message.length = draw_length();
	run.messages[index].bytes = malloc(message.length + 1);
	pattern_fill(run.messages[index].bytes, message.length, index);
	model_arrive(&run.model, &message);
	POST(&client, SEND, .connection = sources[source].client, .counter = run.sent,
	     PART(run.messages[index].bytes, message.length), .channel = message.envelope.channel,
	     .tag = message.envelope.tag, .data = index,
	     .flags = CCI_FLAG_DATA | levels[draw(COUNT_OF(levels))]);
}

/* Sources have no order among them, so a plain message shows when a burst has arrived. */
static void send_burst(void)
{
	int source = (int)draw(SOURCES);

	for (uint32_t left = 1 + draw(3); left > 0; left--)
		send_one(source);
	EXPECT_OK(send_numbered(sources[source].client, 0, 0, CCI_FLAG_SILENT));
	while (check_next_event())
		continue;
}

static void post(const struct model_receive *receive, struct model_message *claimed)
{
	uint32_t index = run.model.receive_count;
	struct iovec part = {malloc(receive->room + 1), receive->room};
	cci_op_t op = op_of(receive);

	if (claimed)
		op = *OP(RECV, .claim = run.messages[claimed - run.model.messages].claim);
	op.context = CONTEXT(index);
	op.parts = &part;
	op.part_count = 1;
	run.receives[index].buffer = part.iov_base;
	model_post(&run.model, receive, claimed);
	EXPECT_OK(cci_post(server.endpoint, &op));
}

static void post_one(void)
{
	struct model_receive receive = draw_receive();

	if (draw(6) == 0) {
		receive.min_room = 8 * (size_t)(1 + draw(4));
		receive.room = receive.min_room + receive.room / 8 * 8;
	}
	post(&receive, NULL);
}

static void peek_one(void)
{
	struct model_receive receive = draw_receive();
	struct model_message *message = model_peek(&run.model, &receive);
	cci_op_t op = op_of(&receive);
	cci_details_t details;

	op.flags = draw(2) ? CCI_FLAG_CLAIM : 0;
	int status = cci_peek(server.endpoint, &op, &details, sizeof(details));

	AGREE(status == (message ? CCI_SUCCESS : CCI_ENOMSG));
	if (!message)
		return;
	AGREE(details.data == (uint64_t)(message - run.model.messages));
	AGREE(details.length == message->length && details.tag == message->envelope.tag);
	run.messages[details.data].claim = details.claim;
	if (op.flags)
		message->state = MESSAGE_CLAIMED;
}

static void receive_newest_claim(void)
{
	for (uint32_t i = run.model.message_count; i-- > 0;)
		if (run.model.messages[i].state == MESSAGE_CLAIMED) {
			post(&(struct model_receive){.room = draw_receive().room},
			     &run.model.messages[i]);
			return;
		}
}

static void cancel(uint32_t index)
{
	int expected = model_cancel(&run.model.receives[index]) ? CCI_SUCCESS : CCI_ERR_NOT_FOUND;

	AGREE(cci_withdraw(server.endpoint, CONTEXT(index)) == expected);
}

/* Seeds differ in which of the two queues tends to grow. */
static void step(void)
{
	uint32_t choice = draw(20);

	if (choice < 3 + seed % 3 * 2)
		send_burst();
	else if (choice < 15)
		post_one();
	else if (choice < 17)
		peek_one();
	else if (choice < 18)
		receive_newest_claim();
	else if (run.model.receive_count > 0)
		cancel(draw(run.model.receive_count));
}

static void finish(void)
{
	for (uint32_t i = 0; i < run.model.receive_count; i++)
		cancel(i);
	for (uint32_t i = 0; i < run.model.message_count; i++) {
		struct model_message *message = &run.model.messages[i];

		if (message->state != MESSAGE_MATCHED)
			post(&(struct model_receive){message->envelope, .room = SHORT_BYTES},
			     message->state == MESSAGE_CLAIMED ? message : NULL);
	}
	while (run.ended_count < run.model.receive_count)
		AGREE(check_next_event());
	EXPECT_COUNTS(run.sent, run.model.message_count, 0);
	for (uint32_t i = 0; i < MODEL_CAPACITY; i++) {
		free(run.messages[i].bytes);
		free(run.receives[i].buffer);
	}
}

START_TEST(matching_agrees_with_the_reference_model)
{
	for (int i = 0; i < SOURCES; i++)
		sources[i] = i ? pair_open(&client, &server, CCI_CONN_ATTR_RO) : pair;
	for (seed = 1; seed <= scaled(IS_PLAIN_BUILD ? 12 : 6, 1); seed++) {
		memset(&run, 0, sizeof(run));
		run.sent = counter_open(&client);
		random_state = seed * UINT64_C(0x9e3779b97f4a7c15);
		/* That leaves a burst to spare, and a receive for each message at the end. */
		while (run.model.receive_count + run.model.message_count <
		       scaled(MODEL_CAPACITY - 3, 200))
			step();
		finish();
	}
	expect_drained(&server);
}
END_TEST

void add_random_matching_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "random_matching", setup_pair),
		       matching_agrees_with_the_reference_model);
}
