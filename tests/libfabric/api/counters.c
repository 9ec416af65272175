/* What counters count. */
#include "topics.h"

enum {
	KEY = 42,
	OTHER_KEY
};

static uint64_t region[8], local[8];

static struct fid_cntr *bind_counter(const struct side *side, uint64_t flags)
{
	struct fid_cntr *counter = counter_open();

	SUCCEEDS(fi_ep_bind(side->ep, &counter->fid, flags));
	return counter;
}

/* With any timeout, sockets gives up at once. */
#define EXPECT_COUNT(counter, count)                                                               \
	do {                                                                                       \
		SUCCEEDS(fi_cntr_wait(counter, count, on_cci() ? PATIENCE_MS : -1));               \
		EXPECT_EQUAL(fi_cntr_read(counter), count);                                        \
		EXPECT_EQUAL(fi_cntr_readerr(counter), 0);                                         \
	} while (0)

static void write_to(uint64_t key)
{
	POST(write_with_flags(local, sizeof(local), key, 1, FI_DELIVERY_COMPLETE));
	EXPECT_DONE(sender.tx_cq, 1, FI_WRITE);
}

static void add_to(uint64_t key)
{
	POST(fi_atomic(sender.ep, local, 1, NULL, receiver.address, 0, key, FI_UINT64, FI_SUM,
		       CONTEXT(1)));
	EXPECT_DONE(sender.tx_cq, 1, FI_ATOMIC);
}

static void read_from(uint64_t key)
{
	POST(fi_read(sender.ep, local, sizeof(local), NULL, receiver.address, 0, key, CONTEXT(1)));
	EXPECT_DONE(sender.tx_cq, 1, FI_READ);
}

START_TEST(the_program_can_set_and_add_to_both_values)
{
	site_open(FI_EP_RDM);

	struct fid_cntr *counter = counter_open();
	/* sockets keeps only 32 of the 64 bits. */
	uint64_t large = UINT64_C(1) << (on_cci() ? 40 : 30);

	EXPECT_COUNT(counter, 0);
	SUCCEEDS(fi_cntr_set(counter, large));
	SUCCEEDS(fi_cntr_add(counter, 2));
	SUCCEEDS(fi_cntr_seterr(counter, 30));
	SUCCEEDS(fi_cntr_adderr(counter, 4));
	EXPECT_EQUAL(fi_cntr_read(counter), large + 2);
	EXPECT_EQUAL(fi_cntr_readerr(counter), 34);
}
END_TEST

START_TEST(each_kind_of_operation_goes_to_its_own_counter)
{
	site_open(FI_EP_RDM);
	pair_prepare((struct side_spec){0});

	struct fid_cntr *sends = bind_counter(&sender, FI_SEND);
	struct fid_cntr *writes = bind_counter(&sender, FI_WRITE);
	struct fid_cntr *reads = bind_counter(&sender, FI_READ);
	struct fid_cntr *receives = bind_counter(&receiver, FI_RECV);

	pair_start();
	mr_open(region, sizeof(region), REMOTE_ACCESS, KEY);
	exchange(&sender, &receiver);
	post_tagged_receive(FI_ADDR_UNSPEC, 1, 0, 1);
	POST(fi_tinject(sender.ep, "abc", 3, receiver.address, 1));
	POST(fi_inject_write(sender.ep, local, sizeof(local), receiver.address, 0, KEY));
	write_to(KEY);
	add_to(KEY);
	for (int i = 0; i < 3; i++)
		read_from(KEY);
	POST(fi_fetch_atomic(sender.ep, local, 1, NULL, local + 1, NULL, receiver.address, 0, KEY,
			     FI_UINT64, FI_SUM, CONTEXT(2)));
	EXPECT_COUNT(reads, 4);
	EXPECT_COUNT(writes, 3);
	EXPECT_COUNT(sends, 2);
	EXPECT_COUNT(receives, 2);
}
END_TEST

START_TEST(one_counter_counts_silent_operations_of_two_endpoints)
{
	site_open(_i ? FI_EP_DGRAM : FI_EP_RDM);
	pair_prepare((struct side_spec){.bind_flags = FI_SELECTIVE_COMPLETION});

	struct fid_cntr *counter = bind_counter(&sender, FI_SEND | FI_RECV);

	SUCCEEDS(fi_ep_bind(receiver.ep, &counter->fid, FI_RECV));
	pair_start();
	POST(receive_with_flags(region, sizeof(region), 1, 0));
	POST(send_with_flags(local, sizeof(local), 2, 0));
	EXPECT_COUNT(counter, 2);
	EXPECT_EMPTY(sender.tx_cq);
	EXPECT_EMPTY(receiver.rx_cq);
}
END_TEST

START_TEST(a_connection_counts_its_receives_and_remote_writes)
{
	site_open(FI_EP_MSG);
	pair_prepare((struct side_spec){0});

	struct fid_cntr *counter = bind_counter(&receiver, FI_RECV | FI_REMOTE_WRITE);

	pair_start();
	mr_open(region, sizeof(region), REMOTE_ACCESS, KEY);
	exchange(&sender, &receiver);
	EXPECT_COUNT(counter, 1);
	write_to(KEY);
	EXPECT_COUNT(counter, 2);

	/* Another connection's writes to the same region are not its own. */
	pair_prepare((struct side_spec){0});
	pair_start();
	write_to(KEY);
	EXPECT_COUNT(counter, 2);
}
END_TEST

START_TEST(failures_count_as_errors)
{
	site_open(FI_EP_RDM);
	pair_prepare((struct side_spec){0});

	struct fid_cntr *writes = bind_counter(&sender, FI_WRITE);
	struct fid_cntr *receives = bind_counter(&receiver, FI_RECV);

	pair_start();
	POST(receive_with_flags(region, 1, 1, 0));
	POST(fi_inject(sender.ep, "abc", 3, receiver.address));
	WAIT_UNTIL(fi_cntr_readerr(receives) == 1);
	EXPECT_FAILED(receiver.rx_cq, 1, FI_ETRUNC);
	POST(write_with_flags(local, sizeof(local), KEY, 2, FI_DELIVERY_COMPLETE));
	WAIT_UNTIL(fi_cntr_readerr(writes) == 1);
	EXPECT_EQUAL(fi_cntr_read(receives) + fi_cntr_read(writes), 0);
}
END_TEST

START_TEST(errors_that_the_program_has_cleared_do_not_end_a_wait)
{
	site_open(FI_EP_RDM);

	struct fid_cntr *counter = counter_open();

	SUCCEEDS(fi_cntr_adderr(counter, 1));
	EXPECT_EQUAL(fi_cntr_readerr(counter), 1);
	SUCCEEDS(fi_cntr_seterr(counter, 0));
	EXPECT_RESULT(fi_cntr_wait(counter, 1, 1), -FI_ETIMEDOUT);
}
END_TEST

START_TEST(a_counted_fetch_has_its_results_in_place)
{
	uint64_t results[2] = {0};
	struct fi_ioc parts[] = {{results + 1, 1}, {results, 1}};

	site_open(FI_EP_RDM);
	pair_prepare((struct side_spec){0});

	struct fid_cntr *reads = bind_counter(&sender, FI_READ);

	pair_start();
	region[0] = 10;
	region[1] = 11;
	mr_open(region, sizeof(region), REMOTE_ACCESS, KEY);
	POST(fi_fetch_atomicv(sender.ep, &(struct fi_ioc){local, 2}, NULL, 1, parts, NULL, 2,
			      receiver.address, 0, KEY, FI_UINT64, FI_SUM, CONTEXT(1)));
	/* The answer most likely comes while nobody polls. It must pass either way. */
	sleep_ms(QUIET_MS);
	SUCCEEDS(fi_cntr_wait(reads, 1, on_cci() ? PATIENCE_MS : -1));
	EXPECT(results[0] == 11 && results[1] == 10);
	EXPECT_COUNT(reads, 1);
}
END_TEST

START_TEST(an_endpoint_counts_the_writes_that_target_it)
{
	site_open(FI_EP_RDM);
	mr_open(region, sizeof(region), REMOTE_ACCESS, KEY);
	pair_prepare((struct side_spec){0});

	struct fid_cntr *at_sender = bind_counter(&sender, FI_REMOTE_WRITE);
	struct fid_cntr *at_receiver = bind_counter(&receiver, FI_REMOTE_WRITE);

	pair_start();
	mr_open(region, sizeof(region), REMOTE_ACCESS, OTHER_KEY);
	read_from(KEY);
	write_to(KEY);
	write_to(OTHER_KEY);
	add_to(KEY);
	EXPECT_COUNT(at_receiver, 3);
	EXPECT_COUNT(at_sender, 0);
}
END_TEST

START_TEST(a_region_counts_the_writes_that_change_it)
{
	pair_open_plain(endpoint_types[_i]);

	struct fid_cntr *counter = counter_open();
	struct fid_mr *mr = mr_open(region, sizeof(region), REMOTE_ACCESS, KEY);

	SUCCEEDS(fi_mr_bind(mr, &counter->fid, FI_REMOTE_WRITE));
	mr_open(region, sizeof(region), REMOTE_ACCESS, OTHER_KEY);
	write_to(OTHER_KEY);
	read_from(KEY);
	write_to(KEY);
	add_to(KEY);
	EXPECT_COUNT(counter, 2);
	if (on_cci()) /* sockets closes it, against fi_cntr(3) */
		EXPECT_RESULT(fi_close(&counter->fid), -FI_EBUSY);
}
END_TEST

void add_counters(TCase *topic)
{
	tcase_add_test(topic, the_program_can_set_and_add_to_both_values);
	tcase_add_test(topic, each_kind_of_operation_goes_to_its_own_counter);
	tcase_add_loop_test(topic, one_counter_counts_silent_operations_of_two_endpoints, 0, 2);
	tcase_add_test(topic, a_connection_counts_its_receives_and_remote_writes);
	tcase_add_test(topic, failures_count_as_errors);
	if (on_cci()) /* sockets gives up at once, whatever the counts */
		tcase_add_test(topic, errors_that_the_program_has_cleared_do_not_end_a_wait);
	tcase_add_test(topic, a_counted_fetch_has_its_results_in_place);
	tcase_add_test(topic, an_endpoint_counts_the_writes_that_target_it);
	tcase_add_loop_test(topic, a_region_counts_the_writes_that_change_it, 0, RELIABLE_TYPES);
}
