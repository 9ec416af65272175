/* Peers that are not there, and queues that are full. The man pages leave the details open. */
#include "topics.h"

#include <unistd.h>

enum {
	MOST_SENDS = 1 << 16
};

static const struct device_spec over_tcp = {"tcp", LOOPBACK, NULL};
static const struct device_spec over_udp = {"sock", LOOPBACK, NULL};

START_TEST(a_send_to_a_dead_port_ends_in_an_error_entry)
{
	struct sockaddr_in name;
	int holder = hold_port(_i ? SOCK_STREAM : SOCK_DGRAM, &name);

	EXPECT_SYSCALL(setenv("FI_CCI_TIMEOUT", "1", 1));
	site_open_on(_i ? over_tcp : over_udp, FI_EP_RDM);
	sender = side_open();

	fi_addr_t dead = av_insert(site.av, name);

	post_send(sender.ep, dead, 1);
	POST(fi_inject(sender.ep, "abc", 3, dead));
	EXPECT_EQUAL(EXPECT_FAILED(sender.tx_cq, 1, FI_ETIMEDOUT).flags, FI_MSG | FI_SEND);
	EXPECT_FAILED(sender.tx_cq, 0, FI_ETIMEDOUT);
	EXPECT_EMPTY(sender.tx_cq);
	EXPECT_SYSCALL(close(holder));
}
END_TEST

START_TEST(a_connect_to_a_dead_port_ends_in_an_error_entry)
{
	struct fi_eq_err_entry error = {0};
	struct fi_eq_cm_entry entry;
	struct sockaddr_in name;
	uint32_t type = 0;
	int holder = hold_port(SOCK_STREAM, &name);

	EXPECT_SYSCALL(setenv("FI_CCI_TIMEOUT", "1", 1));
	site_open_on(over_tcp, FI_EP_MSG);
	sender = side_prepare(site.info, (struct side_spec){0});
	SUCCEEDS(fi_connect(sender.ep, &name, NULL, 0));
	EXPECT_RESULT(fi_eq_sread(sender.eq, &type, &entry, sizeof(entry), PATIENCE_MS, 0),
		      -FI_EAVAIL);
	EXPECT_RESULT(fi_eq_readerr(sender.eq, &error, 0), sizeof(error));
	EXPECT(error.fid == &sender.ep->fid);
	EXPECT_RESULT(-error.err, -FI_ETIMEDOUT);
	EXPECT_RESULT(fi_inject(sender.ep, "abc", 3, FI_ADDR_UNSPEC), -FI_ENOTCONN);
	EXPECT_SYSCALL(close(holder));
}
END_TEST

/* A send that completes at its match keeps its place for as long as nobody receives it. */
START_TEST(a_full_queue_gives_eagain_and_loses_nothing)
{
	static uint32_t received[MOST_SENDS];
	static bool is_complete[MOST_SENDS];
	uint32_t count = 0;
	ssize_t result = 0;

	pair_open_plain(endpoint_types[_i]);
	exchange(&sender, &receiver);
	for (; !result && count < MOST_SENDS; count += !result)
		result = send_with_flags(&count, sizeof(count), count,
					 FI_INJECT | FI_MATCH_COMPLETE);
	EXPECT_RESULT(result, -FI_EAGAIN);
	EXPECT(count >= site.info->tx_attr->size);

	for (uint32_t i = 0; i < count; i++)
		POST(receive_with_flags(&received[i], sizeof(received[i]), i, 0));
	for (uint32_t i = 0; i < count; i++) {
		struct completion sent;

		EXPECT_RESULT(completion_wait(sender.tx_cq, &sent), 1);

		uintptr_t number = (uintptr_t)sent.entry.op_context;

		EXPECT(number < count && !is_complete[number]);
		is_complete[number] = true;
		EXPECT_RESULT(completion_wait(receiver.rx_cq, &(struct completion){0}), 1);
	}
	for (uint32_t i = 0; i < count; i++)
		EXPECT_EQUAL(received[i], i);
	exchange(&sender, &receiver);
}
END_TEST

void add_failures(TCase *topic)
{
	if (!on_cci())
		return;
	tcase_add_loop_test(topic, a_send_to_a_dead_port_ends_in_an_error_entry, 0, 2);
	tcase_add_test(topic, a_connect_to_a_dead_port_ends_in_an_error_entry);
	tcase_add_loop_test(topic, a_full_queue_gives_eagain_and_loses_nothing, 0, RELIABLE_TYPES);
}
