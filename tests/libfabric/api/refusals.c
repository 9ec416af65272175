/* Objects in use, limits, and what is not offered. */
#include "topics.h"

#include <rdma/fi_collective.h>

enum {
	KEY = 42
};

#define EXPECT_BUSY(object) EXPECT_RESULT(fi_close(&(object)->fid), -FI_EBUSY)
#define EXPECT_ABSENT(call) EXPECT_RESULT(call, -FI_ENOSYS)

START_TEST(objects_in_use_refuse_to_close_and_keep_working)
{
	site_open(endpoint_types[_i]);
	pair_prepare((struct side_spec){0});

	struct fid_cntr *counter = counter_open();

	SUCCEEDS(fi_ep_bind(receiver.ep, &counter->fid, FI_RECV));
	pair_start();
	if (on_cci()) /* fi_fabric(3) names no error for this, and sockets closes it */
		EXPECT_BUSY(site.fabric);
	EXPECT_BUSY(site.domain);
	EXPECT_BUSY(sender.tx_cq);
	EXPECT_BUSY(receiver.rx_cq);
	EXPECT_BUSY(counter);
	if (site.av)
		EXPECT_BUSY(site.av);
	else if (on_cci()) /* sockets closes it, against fi_eq(3) */
		EXPECT_BUSY(receiver.eq);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(any_one_object_keeps_its_domain_open)
{
	static uint8_t byte;

	site_open(FI_EP_MSG);
	for (int kind = 0; kind < 4; kind++) {
		struct fid *object = NULL;

		if (kind == 0)
			object = &cq_open(FI_CQ_FORMAT_CONTEXT, FI_WAIT_NONE)->fid;
		else if (kind == 1)
			object = &counter_open()->fid;
		else if (kind == 2)
			object = &av_open((struct fi_av_attr){.type = FI_AV_MAP})->fid;
		else
			object = &mr_open(&byte, 1, REMOTE_ACCESS, KEY)->fid;
		EXPECT_BUSY(site.domain);
		close_now(object);
	}
}
END_TEST

START_TEST(an_endpoint_does_nothing_until_it_is_enabled)
{
	uint8_t byte = 0;

	site_open(FI_EP_RDM);
	receiver = side_open();
	sender = side_prepare(site.info, (struct side_spec){0});
	EXPECT_RESULT(send_with_flags(&byte, 1, 1, 0), -FI_EOPBADSTATE);
	EXPECT_RESULT(fi_recv(sender.ep, &byte, 1, NULL, FI_ADDR_UNSPEC, NULL), -FI_EOPBADSTATE);
	side_start(&sender);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(calls_beyond_the_advertised_limits_fail)
{
	struct iovec parts[64];

	pair_open_plain(FI_EP_RDM);

	size_t length = site.info->tx_attr->inject_size + 1;
	size_t count = site.info->tx_attr->iov_limit + 1;
	uint8_t *bytes = bytes_new(length, 1);

	EXPECT(count <= COUNT_OF(parts));
	split(parts, count, bytes, length);
	EXPECT(fi_inject(sender.ep, bytes, length, receiver.address) < 0);
	EXPECT(fi_tinject(sender.ep, bytes, length, receiver.address, 1) < 0);
	EXPECT(fi_inject_write(sender.ep, bytes, length, receiver.address, 0, KEY) < 0);
	if (on_cci()) { /* sockets does not count the parts */
		EXPECT(fi_sendv(sender.ep, parts, NULL, count, receiver.address, NULL) < 0);
		EXPECT(fi_writev(sender.ep, parts, NULL, count, receiver.address, 0, KEY, NULL) <
		       0);
	}
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(calls_that_neither_provider_has_give_enosys)
{
	struct fid_mc *group = NULL;
	void *operations = NULL;

	pair_open_plain(FI_EP_RDM);

	struct sockaddr_in name = name_of(&receiver.ep->fid);

	EXPECT_ABSENT(fi_join(sender.ep, &name, 0, &group, NULL));
	EXPECT_ABSENT(fi_open_ops(&site.domain->fid, "unknown", 0, &operations, NULL));
	EXPECT_ABSENT(fi_control(&site.av->fid, FI_GETWAIT, &operations));
}
END_TEST

START_TEST(cci_gives_enosys_for_the_objects_that_it_lacks)
{
	struct fid_wait *wait_set = NULL;
	struct fid_poll *poll_set = NULL;
	struct fid_cq *cq = NULL;
	struct fid_av *av = NULL;
	struct fid_av_set *av_set = NULL;

	site_open(FI_EP_RDM);
	EXPECT_ABSENT(fi_wait_open(site.fabric, &(struct fi_wait_attr){FI_WAIT_FD, 0}, &wait_set));
	EXPECT_ABSENT(fi_poll_open(site.domain, &(struct fi_poll_attr){0}, &poll_set));
	EXPECT_ABSENT(fi_cq_open(site.domain, &(struct fi_cq_attr){.wait_obj = FI_WAIT_MUTEX_COND},
				 &cq, NULL));
	EXPECT_ABSENT(fi_av_open(site.domain, &(struct fi_av_attr){.name = "shared"}, &av, NULL));
	EXPECT_ABSENT(fi_av_set(site.av, &(struct fi_av_set_attr){0}, &av_set, NULL));
	EXPECT_ABSENT(
		fi_query_collective(site.domain, FI_BARRIER, &(struct fi_collective_attr){0}, 0));
	sender = side_prepare(site.info, (struct side_spec){0});
	EXPECT_ABSENT(fi_ep_bind(sender.ep, &counter_open()->fid, FI_REMOTE_READ));
}
END_TEST

START_TEST(cci_refuses_the_operations_that_it_lacks)
{
	uint64_t word = 1;
	size_t limit = 0;

	pair_open_plain(FI_EP_RDM);
	EXPECT_ABSENT(fi_barrier(sender.ep, receiver.address, NULL));
	EXPECT(send_with_flags(&word, sizeof(word), 1, FI_TRIGGER) < 0);
	EXPECT(send_with_flags(&word, sizeof(word), 1, FI_MULTICAST) < 0);
	EXPECT(write_with_flags(&word, sizeof(word), KEY, 1, FI_COMMIT_COMPLETE) < 0);
	EXPECT_RESULT(fi_atomicvalid(sender.ep, FI_UINT64, FI_PROD, &limit), -FI_EOPNOTSUPP);
	EXPECT_RESULT(fi_atomicvalid(sender.ep, FI_UINT8, FI_SUM, &limit), -FI_EOPNOTSUPP);
	EXPECT_RESULT(fi_atomic(sender.ep, &word, 1, NULL, receiver.address, 0, KEY, FI_UINT64,
				FI_PROD, NULL),
		      -FI_EOPNOTSUPP);
	EXPECT(fi_inject(sender.ep, &word, sizeof(word), MIB(1)) < 0);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(cci_does_not_promise_the_delivery_of_a_datagram)
{
	const uint64_t level = _i ? FI_MATCH_COMPLETE : FI_DELIVERY_COMPLETE;
	struct fi_info *hints = hints_new(FI_EP_DGRAM);
	struct fi_info *info = NULL;

	hints->tx_attr->op_flags = level;
	EXPECT_RESULT(fi_getinfo(API_VERSION, NULL, NULL, 0, hints, &info), -FI_ENODATA);
	pair_open_plain(FI_EP_DGRAM);
	EXPECT_RESULT(send_with_flags("abc", 3, 1, level), -FI_EBADFLAGS);
	EXPECT_RESULT(fi_control(&sender.ep->fid, FI_SETOPSFLAG, &(uint64_t){FI_TRANSMIT | level}),
		      -FI_EBADFLAGS);
	exchange(&sender, &receiver);
}
END_TEST

void add_refusals(TCase *topic)
{
	tcase_add_loop_test(topic, objects_in_use_refuse_to_close_and_keep_working, 0, ALL_TYPES);
	tcase_add_test(topic, any_one_object_keeps_its_domain_open);
	tcase_add_test(topic, an_endpoint_does_nothing_until_it_is_enabled);
	tcase_add_test(topic, calls_beyond_the_advertised_limits_fail);
	tcase_add_test(topic, calls_that_neither_provider_has_give_enosys);
	if (on_cci()) {
		tcase_add_test(topic, cci_gives_enosys_for_the_objects_that_it_lacks);
		tcase_add_test(topic, cci_refuses_the_operations_that_it_lacks);
		tcase_add_loop_test(topic, cci_does_not_promise_the_delivery_of_a_datagram, 0, 2);
	}
}
