/* What a close and an exit do to sends that are under way. Other providers may discard them. */
#include "support/child.h"
#include "topics.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

enum {
	SENDS = 20
};

/* How the sender has its port. */
enum arrangement {
	ALONE,
	CONNECTED,
	SHARING,
	ARRANGEMENTS
};

static void open_pair(enum arrangement arrangement, const char *linger)
{
	struct fid_ep *scalable = NULL;

	site_open_on((struct device_spec){"sock", LOOPBACK, linger},
		     arrangement == CONNECTED ? FI_EP_MSG : FI_EP_RDM);
	pair_prepare((struct side_spec){0});
	pair_start();
	if (arrangement != SHARING)
		return;
	SUCCEEDS(fi_scalable_ep(site.domain, site.info, &scalable, NULL));
	keep(&scalable->fid);
	SUCCEEDS(fi_scalable_ep_bind(scalable, &site.av->fid, 0));
	SUCCEEDS(fi_tx_context(scalable, 0, NULL, &sender.ep, NULL));
	keep(&sender.ep->fid);
	SUCCEEDS(fi_ep_bind(sender.ep, &sender.tx_cq->fid, FI_TRANSMIT));
	SUCCEEDS(fi_enable(sender.ep));
}

static void send_long(uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		POST(fi_send(sender.ep, bytes_new(LONG_BYTES, i), LONG_BYTES, NULL,
			     receiver.address, CONTEXT(i)));
}

static void *receive_slowly(void *buffer)
{
	for (uint32_t i = 0; i < SENDS; i++) {
		sleep_ms(60);
		POST(fi_recv(receiver.ep, buffer, LONG_BYTES, NULL, FI_ADDR_UNSPEC, CONTEXT(i)));
		EXPECT_RESULT(completion_wait(receiver.rx_cq, &(struct completion){0}), 1);
		EXPECT(pattern_holds(buffer, LONG_BYTES, i));
	}
	return NULL;
}

START_TEST(a_close_goes_on_while_the_peer_takes_data)
{
	pthread_t thread;

	open_pair(_i, NULL);
	send_long(SENDS);
	EXPECT_EQUAL(pthread_create(&thread, NULL, receive_slowly, bytes_new(LONG_BYTES, SENDS)),
		     0);
	close_now(&sender.ep->fid);
	EXPECT_EQUAL(pthread_join(thread, NULL), 0);
	EXPECT_EMPTY(sender.tx_cq);
}
END_TEST

START_TEST(a_close_fails_if_the_peer_takes_nothing_for_the_linger)
{
	open_pair(_i, "linger = 100ms");
	send_long(2);
	EXPECT_RESULT(close_early(&sender.ep->fid), -FI_ETIMEDOUT);
	EXPECT_EMPTY(sender.tx_cq);
}
END_TEST

START_TEST(a_close_of_a_connection_waits_for_its_injects)
{
	EXPECT_SYSCALL(setenv("FI_CCI_UNEXPECTED_BYTES", "1", 1));
	open_pair(CONNECTED, "linger = 100ms");
	for (int i = 0; i < 3; i++)
		POST(fi_inject(sender.ep, "abc", 3, FI_ADDR_UNSPEC));
	int result = close_early(&sender.ep->fid);

	EXPECT(result == -FI_ENORX || result == -FI_ETIMEDOUT);
}
END_TEST

START_TEST(a_peer_that_has_closed_does_not_make_a_close_fail)
{
	open_pair(_i, NULL);
	exchange(&sender, &receiver);
	send_long(2);
	close_now(&receiver.ep->fid);
	close_now(&sender.ep->fid);
}
END_TEST

START_TEST(a_long_send_that_nobody_matches_can_be_cancelled)
{
	open_pair(_i, NULL);
	exchange(&sender, &receiver);
	send_long(1);
	SUCCEEDS(fi_cancel(&sender.ep->fid, CONTEXT(0)));
	EXPECT_FAILED(sender.tx_cq, 0, FI_ECANCELED);
}
END_TEST

static void exit_now(int signal_number)
{
	(void)signal_number;
	exit(EXIT_SUCCESS); /* NOLINT(bugprone-signal-handler,cert-sig30-c): as MPI's libraries do
			     */
}

static void read_until_a_signal_exits(int channel, const void *unused)
{
	struct fi_cq_tagged_entry entry;

	(void)channel;
	(void)unused;
	pair_open_plain(FI_EP_RDM);
	exchange(&sender, &receiver);
	signal(SIGALRM, exit_now);
	EXPECT_SYSCALL(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL));
	for (;;)
		(void)fi_cq_read(receiver.rx_cq, &entry, 1);
}

START_TEST(exit_from_a_signal_in_a_read_of_the_queue_never_deadlocks)
{
	struct child reader = child_start(read_until_a_signal_exits, NULL);

	child_join(&reader);
}
END_TEST

void add_endings(TCase *topic)
{
	if (!on_cci())
		return;
	tcase_add_loop_test(topic, a_close_goes_on_while_the_peer_takes_data, 0, ARRANGEMENTS);
	tcase_add_loop_test(topic, a_close_fails_if_the_peer_takes_nothing_for_the_linger, 0,
			    ARRANGEMENTS);
	tcase_add_test(topic, a_close_of_a_connection_waits_for_its_injects);
	tcase_add_loop_test(topic, a_peer_that_has_closed_does_not_make_a_close_fail, 0,
			    ARRANGEMENTS);
	tcase_add_loop_test(topic, a_long_send_that_nobody_matches_can_be_cancelled, 0,
			    ARRANGEMENTS);
	tcase_add_loop_test(topic, exit_from_a_signal_in_a_read_of_the_queue_never_deadlocks, 0, 6);
}
