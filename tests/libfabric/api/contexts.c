/* Scalable endpoints and shared contexts. */
#include "topics.h"

enum {
	CONTEXTS = 3,
	CONTEXT_BITS = 2,
	SHARERS = 2,
	KEY = 42
};

struct scalable {
	struct fid_ep *ep;
	struct side tx[CONTEXTS];
	struct side rx[CONTEXTS];
};

static struct fid_cq *start_context(struct fid_ep *context, uint64_t direction)
{
	struct fid_cq *cq = cq_open(FI_CQ_FORMAT_TAGGED, FI_WAIT_NONE);

	keep(&context->fid);
	SUCCEEDS(fi_ep_bind(context, &cq->fid, direction));
	SUCCEEDS(fi_enable(context));
	return cq;
}

static void open_scalable_site(void)
{
	struct fi_info *hints = hints_new(FI_EP_RDM);

	hints->caps |= FI_NAMED_RX_CTX;
	hints->ep_attr->tx_ctx_cnt = CONTEXTS;
	hints->ep_attr->rx_ctx_cnt = CONTEXTS;
	site_open_with(hints);
	site.av = av_open((struct fi_av_attr){.type = FI_AV_TABLE, .rx_ctx_bits = CONTEXT_BITS});
}

static struct scalable scalable_open(void)
{
	struct scalable it = {0};

	SUCCEEDS(fi_scalable_ep(site.domain, site.info, &it.ep, NULL));
	keep(&it.ep->fid);
	SUCCEEDS(fi_scalable_ep_bind(it.ep, &site.av->fid, 0));
	for (int i = 0; i < CONTEXTS; i++) {
		SUCCEEDS(fi_tx_context(it.ep, i, NULL, &it.tx[i].ep, NULL));
		it.tx[i].tx_cq = start_context(it.tx[i].ep, FI_TRANSMIT);
		SUCCEEDS(fi_rx_context(it.ep, i, NULL, &it.rx[i].ep, NULL));
		it.rx[i].rx_cq = start_context(it.rx[i].ep, FI_RECV);
	}
	SUCCEEDS(fi_enable(it.ep));

	fi_addr_t address = av_insert(site.av, name_of(&it.ep->fid));

	for (int i = 0; i < CONTEXTS; i++)
		it.rx[i].address = fi_rx_addr(address, i, CONTEXT_BITS);
	return it;
}

START_TEST(any_transmit_context_reaches_the_receive_context_that_it_names)
{
	open_scalable_site();

	struct scalable from = scalable_open();
	struct scalable to = scalable_open();

	for (size_t tx = 0; tx < CONTEXTS; tx++) {
		const uint8_t *bytes[CONTEXTS];

		for (uint32_t rx = 0; rx < CONTEXTS; rx++)
			bytes[rx] = post_receive(to.rx[rx].ep, 10 + rx);
		for (uint32_t rx = CONTEXTS; rx-- > 0;) {
			post_send(from.tx[tx].ep, to.rx[rx].address, 20 + rx);
			EXPECT_DONE(from.tx[tx].tx_cq, 20 + rx, FI_SEND);
			EXPECT_EQUAL(EXPECT_DONE(to.rx[rx].rx_cq, 10 + rx, FI_RECV).source,
				     from.rx[0].address);
			EXPECT(pattern_holds(bytes[rx], SMALL_BYTES, 20 + rx));
		}
	}
}
END_TEST

START_TEST(tags_and_remote_data_go_to_the_named_context)
{
	uint8_t *region = bytes_new(SMALL_BYTES, 0);
	const uint8_t *bytes = bytes_new(SMALL_BYTES, 1);

	open_scalable_site();

	struct scalable it = scalable_open();

	sender = it.tx[1];
	receiver = it.rx[0];
	post_tagged_receive(FI_ADDR_UNSPEC, 7, 0, 1);
	receiver = it.rx[2];
	post_tagged_receive(FI_ADDR_UNSPEC, 7, 0, 2);
	send_tagged(&sender, 7, 3);
	EXPECT_DONE(receiver.rx_cq, 2, FI_TAGGED | FI_RECV);

	mr_open(region, SMALL_BYTES, REMOTE_ACCESS, KEY);
	POST(write_with_flags(bytes, SMALL_BYTES, KEY, 4, FI_REMOTE_CQ_DATA));
	EXPECT_DONE(receiver.rx_cq, 0, FI_REMOTE_WRITE | FI_REMOTE_CQ_DATA);
	EXPECT_DONE(sender.tx_cq, 4, FI_WRITE);
	EXPECT(pattern_holds(region, SMALL_BYTES, 1));
	EXPECT_EMPTY(it.rx[0].rx_cq);
}
END_TEST

START_TEST(a_scalable_endpoint_has_only_its_contexts_and_outlives_them)
{
	struct fid_ep *extra = NULL;

	open_scalable_site();

	struct scalable it = scalable_open();

	EXPECT_RESULT(fi_tx_context(it.ep, CONTEXTS, NULL, &extra, NULL), -FI_EINVAL);
	EXPECT_RESULT(fi_rx_context(it.ep, CONTEXTS, NULL, &extra, NULL), -FI_EINVAL);
	EXPECT_RESULT(fi_close(&it.ep->fid), -FI_EBUSY);
	exchange(&it.tx[0], &it.rx[1]);
}
END_TEST

/* Gives each sharer a peer that shares nothing. */
static void open_sharers(struct fid *shared, struct side *sharers, struct side *peers)
{
	struct listener listener = site.av ? (struct listener){0} : listener_open();

	for (size_t i = 0; i < SHARERS; i++) {
		peers[i] = side_prepare(site.info, (struct side_spec){0});

		struct fi_info *info = site.av ? keep_info(fi_dupinfo(site.info))
					       : request_connection(&peers[i], &listener);

		if (shared->fclass == FI_CLASS_STX_CTX)
			info->ep_attr->tx_ctx_cnt = FI_SHARED_CONTEXT;
		else
			info->ep_attr->rx_ctx_cnt = FI_SHARED_CONTEXT;
		sharers[i] = side_prepare(info, (struct side_spec){0});
		SUCCEEDS(fi_ep_bind(sharers[i].ep, shared, 0));
		if (site.av) {
			side_start(&peers[i]);
			side_start(&sharers[i]);
		} else {
			accept_connection(&peers[i], &sharers[i]);
		}
	}
}

/* The man pages do not cover closing a shared context that is in use, and sockets allows it. */
static void expect_busy(struct fid *shared)
{
	if (on_cci())
		EXPECT_RESULT(fi_close(shared), -FI_EBUSY);
}

START_TEST(a_shared_transmit_context_completes_at_each_endpoint)
{
	struct side sharers[SHARERS];
	struct side peers[SHARERS];
	struct fid_stx *shared = NULL;

	site_open(endpoint_types[_i]);
	SUCCEEDS(fi_stx_context(site.domain, site.info->tx_attr, &shared, NULL));
	keep(&shared->fid);
	open_sharers(&shared->fid, sharers, peers);
	for (size_t i = 0; i < SHARERS; i++) {
		fi_addr_t source = exchange(&sharers[i], &peers[i]).source;

		if (site.av)
			EXPECT_EQUAL(source, sharers[i].address);
	}
	expect_busy(&shared->fid);
}
END_TEST

START_TEST(a_shared_receive_serves_whichever_endpoint_is_sent_to)
{
	struct side sharers[SHARERS];
	struct side peers[SHARERS];
	const uint8_t *bytes[2 * SHARERS];
	struct fid_ep *shared = NULL;

	site_open(endpoint_types[_i]);
	SUCCEEDS(fi_srx_context(site.domain, site.info->rx_attr, &shared, NULL));
	keep(&shared->fid);
	open_sharers(&shared->fid, sharers, peers);
	for (uint32_t i = 0; i < COUNT_OF(bytes); i++)
		bytes[i] = post_receive(shared, 10 + i);
	for (uint32_t i = 0; i < COUNT_OF(bytes); i++) {
		size_t turn = (i + 1) % SHARERS;

		post_send(peers[turn].ep, sharers[turn].address, 20 + i);
		EXPECT_DONE(sharers[turn].rx_cq, 10 + i, FI_MSG | FI_RECV);
		EXPECT_DONE(peers[turn].tx_cq, 20 + i, FI_SEND);
		EXPECT(pattern_holds(bytes[i], SMALL_BYTES, 20 + i));
	}
	expect_busy(&shared->fid);

	/* A receive stays posted when one of the endpoints goes. */
	bytes[0] = post_receive(shared, 30);
	close_now(&sharers[0].ep->fid);
	post_send(peers[1].ep, sharers[1].address, 31);
	EXPECT_DONE(sharers[1].rx_cq, 30, FI_RECV);
	EXPECT(pattern_holds(bytes[0], SMALL_BYTES, 31));
}
END_TEST

void add_contexts(TCase *topic)
{
	tcase_add_test(topic, any_transmit_context_reaches_the_receive_context_that_it_names);
	tcase_add_test(topic, tags_and_remote_data_go_to_the_named_context);
	tcase_add_test(topic, a_scalable_endpoint_has_only_its_contexts_and_outlives_them);
	tcase_add_loop_test(topic, a_shared_transmit_context_completes_at_each_endpoint, 0,
			    RELIABLE_TYPES);
	tcase_add_loop_test(topic, a_shared_receive_serves_whichever_endpoint_is_sent_to, 0,
			    RELIABLE_TYPES);
}
