/* Memory regions, and what they refuse. */
#include "topics.h"

#define KEY UINT64_C(0x8877665544332211)

enum {
	WRITE = 1,
	READ
};

static void post_write(uint64_t key, size_t length)
{
	const uint8_t *bytes = bytes_new(length, 1);

	POST(write_with_flags(bytes, length, key, WRITE, FI_DELIVERY_COMPLETE));
}

static void expect_written(uint64_t key, const uint8_t *region)
{
	post_write(key, SMALL_BYTES);
	EXPECT_DONE(sender.tx_cq, WRITE, FI_RMA | FI_WRITE);
	EXPECT(pattern_holds(region, SMALL_BYTES, 1));
}

static void expect_write_refused(uint64_t key, size_t length)
{
	post_write(key, length);
	EXPECT(EXPECT_FAILED(sender.tx_cq, WRITE, FI_EACCES).flags & FI_RMA);
}

START_TEST(every_way_to_register_gives_the_requested_key)
{
	struct iovec parts[3];
	struct fid_mr *mrs[3];
	struct fi_mr_attr attributes = {.mr_iov = &parts[2],
					.iov_count = 1,
					.access = REMOTE_ACCESS,
					.requested_key = KEY + 2,
					.context = CONTEXT(7)};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		parts[i] = (struct iovec){bytes_new(SMALL_BYTES, 0), SMALL_BYTES};
	site_open(endpoint_types[_i]);
	/* One is older than the endpoints. */
	mrs[0] = mr_open(parts[0].iov_base, SMALL_BYTES, REMOTE_ACCESS, KEY);
	pair_prepare((struct side_spec){0});
	pair_start();
	SUCCEEDS(
		fi_mr_regv(site.domain, &parts[1], 1, REMOTE_ACCESS, 0, KEY + 1, 0, &mrs[1], NULL));
	keep(&mrs[1]->fid);
	SUCCEEDS(fi_mr_regattr(site.domain, &attributes, 0, &mrs[2]));
	keep(&mrs[2]->fid);
	EXPECT_EQUAL(mrs[2]->fid.context, CONTEXT(7));
	for (size_t i = 0; i < COUNT_OF(mrs); i++) {
		EXPECT_EQUAL(fi_mr_key(mrs[i]), KEY + i);
		expect_written(KEY + i, parts[i].iov_base);
	}
}
END_TEST

START_TEST(a_key_belongs_to_one_region_at_a_time)
{
	uint8_t *first = bytes_new(SMALL_BYTES, 0);
	uint8_t *second = bytes_new(SMALL_BYTES, 0);
	struct fid_mr *duplicate = NULL;

	pair_open_plain(FI_EP_RDM);

	struct fid_mr *mr = mr_open(first, SMALL_BYTES, REMOTE_ACCESS, 0);

	EXPECT_RESULT(fi_mr_reg(site.domain, second, SMALL_BYTES, REMOTE_ACCESS, 0, 0, 0,
				&duplicate, NULL),
		      -FI_ENOKEY);
	close_now(&mr->fid);
	mr_open(second, SMALL_BYTES, REMOTE_ACCESS, 0);
	expect_written(0, second);
	EXPECT(pattern_holds(first, SMALL_BYTES, 0));
}
END_TEST

START_TEST(domains_have_keys_of_their_own)
{
	uint8_t *near = bytes_new(SMALL_BYTES, 0);
	uint8_t *far = bytes_new(SMALL_BYTES, 0);

	site_open(FI_EP_RDM);
	mr_open(far, SMALL_BYTES, REMOTE_ACCESS, KEY);
	receiver = side_open();
	site_open(FI_EP_RDM);
	mr_open(near, SMALL_BYTES, REMOTE_ACCESS, KEY);
	sender = side_open();
	receiver.address = av_insert(site.av, name_of(&receiver.ep->fid));
	expect_written(KEY, far);
	EXPECT(pattern_holds(near, SMALL_BYTES, 0));
}
END_TEST

START_TEST(local_buffers_may_be_registered_too)
{
	uint8_t *source = bytes_new(SMALL_BYTES, 1);

	pair_open_plain(FI_EP_RDM);

	void *descriptor = fi_mr_desc(mr_open(source, SMALL_BYTES, FI_SEND, KEY));
	const uint8_t *target = post_receive(receiver.ep, 10);

	POST(fi_send(sender.ep, source, SMALL_BYTES, descriptor, receiver.address, CONTEXT(11)));
	EXPECT_DONE(receiver.rx_cq, 10, FI_RECV);
	EXPECT_DONE(sender.tx_cq, 11, FI_SEND);
	EXPECT(pattern_holds(target, SMALL_BYTES, 1));
	expect_write_refused(KEY, SMALL_BYTES);
}
END_TEST

START_TEST(a_write_needs_a_live_key_the_right_and_room)
{
	uint8_t *region = bytes_new(SMALL_BYTES, 0);

	pair_open_plain(endpoint_types[_i]);
	mr_open(region, SMALL_BYTES, REMOTE_ACCESS, KEY);
	mr_open(region, SMALL_BYTES, FI_REMOTE_READ, KEY + 1);
	close_now(&mr_open(region, SMALL_BYTES, REMOTE_ACCESS, KEY + 2)->fid);
	expect_write_refused(KEY, SMALL_BYTES + 1);
	for (uint64_t key = KEY + 1; key <= KEY + 3; key++)
		expect_write_refused(key, SMALL_BYTES);
	EXPECT(pattern_holds(region, SMALL_BYTES, 0));
	expect_written(KEY, region);
}
END_TEST

START_TEST(reads_and_atomics_need_their_rights)
{
	uint64_t word = 5;
	uint64_t local = 1;

	pair_open_plain(FI_EP_RDM);
	mr_open(&word, sizeof(word), FI_REMOTE_WRITE, KEY);
	mr_open(&word, sizeof(word), FI_REMOTE_READ, KEY + 1);
	POST(fi_read(sender.ep, &local, sizeof(local), NULL, receiver.address, 0, KEY,
		     CONTEXT(READ)));
	EXPECT_FAILED(sender.tx_cq, READ, FI_EACCES);
	POST(fi_atomic(sender.ep, &local, 1, NULL, receiver.address, 0, KEY + 1, FI_UINT64, FI_SUM,
		       CONTEXT(WRITE)));
	EXPECT_FAILED(sender.tx_cq, WRITE, FI_EACCES);
	EXPECT(word == 5 && local == 1);
}
END_TEST

START_TEST(an_injected_write_that_fails_is_reported)
{
	pair_open_plain(FI_EP_RDM);
	POST(fi_inject_write(sender.ep, "abc", 3, receiver.address, 0, KEY));
	EXPECT_FAILED(sender.tx_cq, 0, FI_EACCES);
}
END_TEST

void add_regions(TCase *topic)
{
	tcase_add_loop_test(topic, every_way_to_register_gives_the_requested_key, 0,
			    RELIABLE_TYPES);
	tcase_add_test(topic, a_key_belongs_to_one_region_at_a_time);
	tcase_add_test(topic, domains_have_keys_of_their_own);
	tcase_add_test(topic, local_buffers_may_be_registered_too);
	tcase_add_loop_test(topic, a_write_needs_a_live_key_the_right_and_room, 0, RELIABLE_TYPES);
	tcase_add_test(topic, reads_and_atomics_need_their_rights);
	tcase_add_test(topic, an_injected_write_that_fails_is_reported);
}
