/* A program's mistakes, and cci's error for each. sockets checks few of them. */
#include "topics.h"

#include <poll.h>

#define EXPECT_INVALID(call) EXPECT_RESULT(call, -FI_EINVAL)
#define EXPECT_BAD_FLAGS(call) EXPECT_RESULT(call, -FI_EBADFLAGS)

static struct fid_ep *bare_endpoint(void)
{
	struct fid_ep *ep = NULL;

	SUCCEEDS(fi_endpoint(site.domain, site.info, &ep, NULL));
	keep(&ep->fid);
	return ep;
}

START_TEST(an_endpoint_says_what_it_lacks_and_takes_each_thing_once)
{
	site_open(FI_EP_RDM);
	receiver = side_open();
	sender = (struct side){.ep = bare_endpoint(),
			       .tx_cq = cq_open(FI_CQ_FORMAT_TAGGED, FI_WAIT_NONE)};

	struct fid *queue = &sender.tx_cq->fid;
	struct fid *counter = &counter_open()->fid;

	EXPECT_RESULT(fi_enable(sender.ep), -FI_ENOAV);
	SUCCEEDS(fi_ep_bind(sender.ep, &site.av->fid, 0));
	EXPECT_INVALID(fi_ep_bind(sender.ep, &site.av->fid, 0));
	EXPECT_RESULT(fi_enable(sender.ep), -FI_ENOCQ);
	EXPECT_RESULT(fi_cancel(&sender.ep->fid, CONTEXT(1)), -FI_ENOENT);
	EXPECT_BAD_FLAGS(fi_ep_bind(sender.ep, queue, 0));
	EXPECT_BAD_FLAGS(fi_ep_bind(sender.ep, counter, FI_PEEK));
	EXPECT_INVALID(fi_ep_bind(sender.ep, &site.domain->fid, 0));
	EXPECT_INVALID(fi_ep_bind(sender.ep, NULL, 0));
	SUCCEEDS(fi_ep_bind(sender.ep, queue, FI_TRANSMIT | FI_RECV));
	EXPECT_INVALID(fi_ep_bind(sender.ep, queue, FI_RECV));
	SUCCEEDS(fi_ep_bind(sender.ep, counter, FI_SEND));
	EXPECT_INVALID(fi_ep_bind(sender.ep, counter, FI_SEND));
	side_start(&sender);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(objects_of_another_domain_are_refused)
{
	static uint8_t byte;

	site_open(FI_EP_RDM);

	struct fid_ep *ep = bare_endpoint();
	struct fid_mr *region = mr_open(&byte, 1, REMOTE_ACCESS, 1);

	site_open(FI_EP_RDM);
	EXPECT_RESULT(fi_ep_bind(ep, &cq_open(FI_CQ_FORMAT_MSG, FI_WAIT_NONE)->fid, FI_RECV),
		      -FI_EDOMAIN);
	EXPECT_RESULT(fi_ep_bind(ep, &counter_open()->fid, FI_RECV), -FI_EDOMAIN);
	EXPECT_INVALID(fi_ep_bind(ep, &site.av->fid, 0));
	EXPECT_INVALID(fi_mr_bind(region, &counter_open()->fid, FI_REMOTE_WRITE));
}
END_TEST

START_TEST(bad_attributes_open_nothing)
{
	static uint8_t byte;
	struct fid_cq *cq = NULL;
	struct fid_eq *eq = NULL;
	struct fid_av *av = NULL;
	struct fid_mr *mr = NULL;
	struct fid_cntr *counter = NULL;

	site_open(FI_EP_RDM);
	EXPECT_INVALID(fi_cq_open(site.domain, &(struct fi_cq_attr){.format = 99}, &cq, NULL));
	EXPECT_BAD_FLAGS(
		fi_cq_open(site.domain, &(struct fi_cq_attr){.flags = FI_PEEK}, &cq, NULL));
	EXPECT_INVALID(fi_eq_open(site.fabric, NULL, &eq, NULL));
	EXPECT_BAD_FLAGS(
		fi_eq_open(site.fabric, &(struct fi_eq_attr){.flags = FI_PEEK}, &eq, NULL));
	EXPECT_BAD_FLAGS(
		fi_cntr_open(site.domain, &(struct fi_cntr_attr){.flags = 1}, &counter, NULL));
	EXPECT_INVALID(fi_av_open(site.domain, &(struct fi_av_attr){.rx_ctx_bits = 64}, &av, NULL));
	EXPECT_BAD_FLAGS(fi_mr_reg(site.domain, &byte, 1, REMOTE_ACCESS, 0, 1, FI_PEEK, &mr, NULL));
	EXPECT_INVALID(fi_mr_reg(site.domain, &byte, 1, REMOTE_ACCESS, 1, 1, 0, &mr, NULL));
	EXPECT_RESULT(
		fi_mr_reg(site.domain, &byte, 1, REMOTE_ACCESS, 0, FI_KEY_NOTAVAIL, 0, &mr, NULL),
		-FI_EKEYREJECTED);
}
END_TEST

START_TEST(calls_for_another_type_of_endpoint_are_refused)
{
	struct fid_ep *context = NULL;

	pair_open_plain(FI_EP_RDM);
	EXPECT_RESULT(fi_shutdown(sender.ep, 0), -FI_ENOSYS);
	EXPECT_RESULT(fi_getpeer(sender.ep, &(struct sockaddr_in){0}, &(size_t){0}), -FI_ENOSYS);
	EXPECT_RESULT(fi_tx_context(sender.ep, 0, NULL, &context, NULL), -FI_ENOSYS);
	exchange(&sender, &receiver);

	site_open(FI_EP_MSG);
	EXPECT_RESULT(fi_shutdown(bare_endpoint(), 0), -FI_ENOTCONN);
	EXPECT_RESULT(fi_enable(bare_endpoint()), -FI_ENOEQ);
}
END_TEST

START_TEST(only_an_object_with_a_descriptor_can_be_waited_on)
{
	struct fi_cq_tagged_entry entry;
	int fd = -1;

	site_open(FI_EP_RDM);

	struct fid_cq *cq = cq_open(FI_CQ_FORMAT_TAGGED, FI_WAIT_NONE);
	struct fid *objects[] = {&cq->fid, &eq_open(FI_WAIT_NONE)->fid, &site.domain->fid};

	for (size_t i = 0; i < COUNT_OF(objects); i++)
		EXPECT_INVALID(fi_trywait(site.fabric, &objects[i], 1));
	EXPECT_INVALID(fi_cq_sread(cq, &entry, 1, NULL, 0));
	EXPECT_INVALID(fi_cq_signal(cq));
	EXPECT_RESULT(fi_control(&cq->fid, FI_GETWAIT, &fd), -FI_ENODATA);
}
END_TEST

START_TEST(a_counter_may_not_be_slept_on_until_its_news_is_read)
{
	struct fid_cntr *counter = NULL;
	int fd = -1;

	site_open(FI_EP_RDM);
	pair_prepare((struct side_spec){0});
	SUCCEEDS(fi_cntr_open(site.domain, &(struct fi_cntr_attr){.wait_obj = FI_WAIT_FD}, &counter,
			      NULL));

	struct fid *object = &counter->fid;

	keep(object);
	SUCCEEDS(fi_ep_bind(receiver.ep, object, FI_RECV));
	pair_start();
	SUCCEEDS(fi_control(object, FI_GETWAIT, &fd));
	post_receive(receiver.ep, 1);
	SUCCEEDS(fi_trywait(site.fabric, &object, 1));
	post_send(sender.ep, receiver.address, 1);
	while (fi_trywait(site.fabric, &object, 1) == 0)
		EXPECT(poll(&(struct pollfd){fd, POLLIN, 0}, 1, PATIENCE_MS) == 1);
	EXPECT_EQUAL(fi_cntr_read(counter), 1);
	SUCCEEDS(fi_trywait(site.fabric, &object, 1));
}
END_TEST

START_TEST(a_range_of_hosts_counts_on_and_bad_entries_are_refused)
{
	fi_addr_t addresses[2];
	struct sockaddr_in name;

	site_open(FI_EP_RDM);
	EXPECT_RESULT(fi_av_insertsym(site.av, "127.0.0.255", 2, "7000", 1, addresses, 0, NULL), 2);
	SUCCEEDS(fi_av_lookup(site.av, addresses[1], &name, &(size_t){sizeof(name)}));
	EXPECT_EQUAL(ntohl(name.sin_addr.s_addr), 0x7f000100);
	EXPECT_INVALID(fi_av_insertsym(site.av, NULL, 1, "7000", 1, addresses, 0, NULL));
	EXPECT_BAD_FLAGS(fi_av_insert(site.av, &name, 1, addresses, FI_PEEK, NULL));
	EXPECT_BAD_FLAGS(fi_av_remove(site.av, addresses, 1, FI_PEEK));
	SUCCEEDS(fi_av_remove(site.av, addresses, 1, 0));
	EXPECT_INVALID(fi_av_remove(site.av, addresses, 1, 0));
	name.sin_port = 0;
	EXPECT_RESULT(fi_av_insert(site.av, &name, 1, addresses, 0, NULL), 0);
}
END_TEST

void add_mistakes(TCase *topic)
{
	if (!on_cci())
		return;
	tcase_add_test(topic, an_endpoint_says_what_it_lacks_and_takes_each_thing_once);
	tcase_add_test(topic, objects_of_another_domain_are_refused);
	tcase_add_test(topic, bad_attributes_open_nothing);
	tcase_add_test(topic, calls_for_another_type_of_endpoint_are_refused);
	tcase_add_test(topic, only_an_object_with_a_descriptor_can_be_waited_on);
	tcase_add_test(topic, a_counter_may_not_be_slept_on_until_its_news_is_read);
	tcase_add_test(topic, a_range_of_hosts_counts_on_and_bad_entries_are_refused);
}
