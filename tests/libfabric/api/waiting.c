/* Blocking reads and wait descriptors, of completion queues and event queues. */
#include "support/daemon.h"
#include "support/usage.h"
#include "topics.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum {
	BRIEF_MS = 10
};

static const enum fi_wait_obj wait_objects[] = {FI_WAIT_UNSPEC, FI_WAIT_FD, FI_WAIT_YIELD};

static struct fid_eq *eq;
static struct fid_cntr *counter;

/* The pause makes it likely that the test is asleep by then. It must pass either way. */
static void *act_after_a_pause(void *action)
{
	sleep_ms(BRIEF_MS);
	(*(void (**)(void))action)();
	return NULL;
}

static pthread_t later(void (*action)(void))
{
	static void (*pending)(void);
	pthread_t thread;

	pending = action;
	SUCCEEDS(pthread_create(&thread, NULL, act_after_a_pause, &pending));
	return thread;
}

static void inject(void)
{
	POST(fi_inject(sender.ep, "abc", 3, receiver.address));
}

static void signal_queue(void)
{
	SUCCEEDS(fi_cq_signal(receiver.rx_cq));
}

static void write_event(void)
{
	struct fi_eq_entry entry = {.context = CONTEXT(1), .data = CQ_DATA};

	EXPECT_RESULT(fi_eq_write(eq, FI_NOTIFY, &entry, sizeof(entry), 0), sizeof(entry));
}

static void add_one(void)
{
	SUCCEEDS(fi_cntr_add(counter, 1));
}

static void add_error(void)
{
	SUCCEEDS(fi_cntr_adderr(counter, 1));
}

START_TEST(a_blocking_read_ends_at_its_timeout_or_a_completion)
{
	struct fi_cq_tagged_entry entry;
	fi_addr_t source = FI_ADDR_NOTAVAIL;

	pair_open_with(FI_EP_RDM, (struct side_spec){.wait = wait_objects[_i]});
	post_receive(receiver.ep, 1);

	uint64_t start_ms = now_ms();

	EXPECT_RESULT(fi_cq_sread(receiver.rx_cq, &entry, 1, NULL, BRIEF_MS), -FI_EAGAIN);
	EXPECT(now_ms() - start_ms >= BRIEF_MS - 1);

	pthread_t thread = later(inject);

	EXPECT_RESULT(fi_cq_sreadfrom(receiver.rx_cq, &entry, 1, &source, NULL, -1), 1);
	EXPECT_EQUAL(entry.op_context, CONTEXT(1));
	EXPECT_EQUAL(source, sender.address);
	SUCCEEDS(pthread_join(thread, NULL));
}
END_TEST

START_TEST(a_blocking_read_works_with_a_descriptor_limit_of_zero)
{
	struct fi_cq_tagged_entry entry;

	pair_open_with(FI_EP_RDM, (struct side_spec){.wait = wait_objects[_i]});
	exchange(&sender, &receiver);
	post_receive(receiver.ep, 1);

	rlim_t limit = usage_set_limit(RLIMIT_NOFILE, 0);
	pthread_t thread = later(inject);

	EXPECT_RESULT(fi_cq_sread(receiver.rx_cq, &entry, 1, NULL, -1), 1);
	SUCCEEDS(pthread_join(thread, NULL));
	EXPECT_RESULT(fi_cq_sread(receiver.rx_cq, &entry, 1, NULL, BRIEF_MS), -FI_EAGAIN);
	usage_set_limit(RLIMIT_NOFILE, limit);
}
END_TEST

START_TEST(a_listener_sleeps_and_closes_with_a_descriptor_limit_of_zero)
{
	struct fid_pep *listener = NULL;

	site_open(FI_EP_MSG);
	eq = eq_open(FI_WAIT_UNSPEC);
	SUCCEEDS(fi_passive_ep(site.fabric, site.info, &listener, NULL));
	SUCCEEDS(fi_pep_bind(listener, &eq->fid, 0));
	(void)name_of(&listener->fid);

	rlim_t limit = usage_set_limit(RLIMIT_NOFILE, 0);

	SUCCEEDS(fi_listen(listener));
	expect_no_cpu_use(10 * BRIEF_MS);
	SUCCEEDS(fi_close(&listener->fid));
	usage_set_limit(RLIMIT_NOFILE, limit);
}
END_TEST

START_TEST(closed_stdio_stays_closed)
{
	/* libfabric's own fi_getinfo makes descriptors too. */
	site_open(endpoint_types[_i]);
	daemon_close_stdio();
	pair_prepare((struct side_spec){.wait = FI_WAIT_FD});
	pair_start();
	exchange(&sender, &receiver);
	daemon_expect_closed_stdio();
}
END_TEST

START_TEST(a_signal_ends_a_blocking_read)
{
	struct fi_cq_tagged_entry entry;

	pair_open_with(FI_EP_RDM, (struct side_spec){.wait = wait_objects[_i]});

	pthread_t thread = later(signal_queue);

	/* The first is what fi_cq(3) gives for a signal. */
	EXPECT_RESULT(fi_cq_sread(receiver.rx_cq, &entry, 1, NULL, -1),
		      on_cci() ? -FI_EAGAIN : -FI_ECANCELED);
	SUCCEEDS(pthread_join(thread, NULL));
	exchange(&sender, &receiver);
}
END_TEST

static void cancel_receive(void)
{
	SUCCEEDS(fi_cancel(&receiver.ep->fid, CONTEXT(1)));
}

START_TEST(an_error_ends_a_blocking_read)
{
	struct fi_cq_tagged_entry entry;

	pair_open_with(FI_EP_RDM, (struct side_spec){.wait = FI_WAIT_UNSPEC});
	post_receive(receiver.ep, 1);

	pthread_t thread = later(cancel_receive);

	EXPECT_RESULT(fi_cq_sread(receiver.rx_cq, &entry, 1, NULL, PATIENCE_MS), -FI_EAVAIL);
	EXPECT_FAILED(receiver.rx_cq, 1, FI_ECANCELED);
	SUCCEEDS(pthread_join(thread, NULL));
}
END_TEST

/* The sockets provider has no fi_trywait, which fi_poll(3) requires before every poll. */
static bool may_sleep(struct fid *object)
{
	int result = on_cci() ? fi_trywait(site.fabric, &object, 1) : 0;

	EXPECT(result == 0 || result == -FI_EAGAIN);
	return result == 0;
}

START_TEST(a_completion_wakes_the_descriptor)
{
	struct pollfd wait = {.events = POLLIN};
	struct fi_cq_tagged_entry entry;

	pair_open_with(endpoint_types[_i], (struct side_spec){.wait = FI_WAIT_FD});
	SUCCEEDS(fi_control(&receiver.rx_cq->fid, FI_GETWAIT, &wait.fd));
	for (uint32_t round = 1; round <= 2; round++) {
		post_receive(receiver.ep, round);
		WAIT_UNTIL(may_sleep(&receiver.rx_cq->fid) && poll(&wait, 1, 0) == 0);

		pthread_t thread = later(inject);

		do {
			if (may_sleep(&receiver.rx_cq->fid))
				EXPECT_RESULT(poll(&wait, 1, PATIENCE_MS), 1);
		} while (fi_cq_read(receiver.rx_cq, &entry, 1) == -FI_EAGAIN);
		EXPECT_EQUAL(entry.op_context, CONTEXT(round));
		SUCCEEDS(pthread_join(thread, NULL));
	}
}
END_TEST

START_TEST(trywait_forbids_sleep_while_an_entry_waits)
{
	pair_open_with(FI_EP_RDM, (struct side_spec){.wait = FI_WAIT_FD});
	post_receive(receiver.ep, 1);
	POST(send_with_flags("abc", 3, 2, FI_DELIVERY_COMPLETE));
	EXPECT_DONE(sender.tx_cq, 2, FI_SEND);
	EXPECT(!may_sleep(&receiver.rx_cq->fid));
	EXPECT_DONE(receiver.rx_cq, 1, FI_RECV);
	WAIT_UNTIL(may_sleep(&receiver.rx_cq->fid));

	eq = eq_open(FI_WAIT_FD);
	EXPECT(may_sleep(&eq->fid));
	write_event();
	EXPECT(!may_sleep(&eq->fid));
}
END_TEST

START_TEST(an_event_queue_gives_back_what_the_program_writes)
{
	struct fi_eq_entry entry = {0};
	struct fi_eq_err_entry error = {0};
	uint32_t type = UINT32_MAX;

	site_open(FI_EP_MSG);
	eq = eq_open(wait_objects[_i]);
	EXPECT_RESULT(fi_eq_sread(eq, &type, &entry, sizeof(entry), BRIEF_MS, 0), -FI_EAGAIN);

	pthread_t thread = later(write_event);

	EXPECT_RESULT(fi_eq_sread(eq, &type, &entry, sizeof(entry), -1, FI_PEEK), sizeof(entry));
	EXPECT_EQUAL(type, FI_NOTIFY);
	entry = (struct fi_eq_entry){0};
	EXPECT_RESULT(fi_eq_read(eq, &type, &entry, sizeof(entry), 0), sizeof(entry));
	EXPECT_EQUAL(entry.context, CONTEXT(1));
	EXPECT_EQUAL(entry.data, CQ_DATA);
	EXPECT_RESULT(fi_eq_read(eq, &type, &entry, sizeof(entry), 0), -FI_EAGAIN);
	EXPECT_RESULT(fi_eq_readerr(eq, &error, 0), -FI_EAGAIN);
	SUCCEEDS(pthread_join(thread, NULL));
}
END_TEST

START_TEST(a_wait_on_a_counter_ends_at_its_timeout_or_threshold)
{
	site_open(FI_EP_RDM);
	counter = counter_open();
	add_one();
	/* sockets loses the sign that fi_cntr(3) gives it. */
	EXPECT_RESULT(fi_cntr_wait(counter, 2, BRIEF_MS), on_cci() ? -FI_ETIMEDOUT : FI_ETIMEDOUT);

	pthread_t thread = later(add_one);

	SUCCEEDS(fi_cntr_wait(counter, 2, -1));
	SUCCEEDS(pthread_join(thread, NULL));
}
END_TEST

static void *wait_in_vain(void *unused)
{
	EXPECT_RESULT(fi_cntr_wait(counter, 1, -1), -FI_EAVAIL);
	return unused;
}

START_TEST(an_error_ends_a_wait_on_a_counter)
{
	pthread_t thread;

	site_open(FI_EP_RDM);
	counter = counter_open();
	SUCCEEDS(pthread_create(&thread, NULL, wait_in_vain, NULL));
	/* Only a change during the wait is sure to end it. */
	WAIT_UNTIL((add_error(), pthread_tryjoin_np(thread, NULL) == 0));
}
END_TEST

static void *wait_for_one(void *unused)
{
	SUCCEEDS(fi_cntr_wait(counter, 1, -1));
	return unused;
}

/* A datagram is counted as it is posted, so no event or answer wakes the thread by chance. */
START_TEST(cci_ends_a_wait_for_an_endpoint_enabled_meanwhile)
{
	struct sockaddr_in name;
	int holder = hold_port(SOCK_DGRAM, &name);
	pthread_t thread;

	site_open_on((struct device_spec){"sock", LOOPBACK, NULL}, FI_EP_DGRAM);
	counter = counter_open();
	sender = side_prepare(site.info, (struct side_spec){0});
	SUCCEEDS(fi_ep_bind(sender.ep, &counter->fid, FI_SEND));
	SUCCEEDS(pthread_create(&thread, NULL, wait_for_one, NULL));
	sleep_ms(BRIEF_MS);
	SUCCEEDS(fi_enable(sender.ep));
	receiver.address = av_insert(site.av, name);
	inject();
	WAIT_UNTIL(pthread_tryjoin_np(thread, NULL) == 0);
	close_now(&sender.ep->fid);
	EXPECT_SYSCALL(close(holder));
}
END_TEST

void add_waiting(TCase *topic)
{
	/* The sockets provider lacks FI_WAIT_YIELD. */
	int kinds = on_cci() ? 3 : 2;

	tcase_add_loop_test(topic, a_blocking_read_ends_at_its_timeout_or_a_completion, 0, kinds);
	tcase_add_loop_test(topic, a_signal_ends_a_blocking_read, 0, kinds);
	if (on_cci()) {
		tcase_add_loop_test(topic, a_blocking_read_works_with_a_descriptor_limit_of_zero, 0,
				    kinds);
		tcase_add_test(topic, a_listener_sleeps_and_closes_with_a_descriptor_limit_of_zero);
		tcase_add_loop_test(topic, closed_stdio_stays_closed, 0, ALL_TYPES);
	}
	if (on_cci()) /* sockets sleeps on, against fi_cq(3) */
		tcase_add_test(topic, an_error_ends_a_blocking_read);
	tcase_add_loop_test(topic, a_completion_wakes_the_descriptor, 0, ALL_TYPES);
	if (on_cci())
		tcase_add_test(topic, trywait_forbids_sleep_while_an_entry_waits);
	tcase_add_loop_test(topic, an_event_queue_gives_back_what_the_program_writes, 0, kinds);
	tcase_add_test(topic, a_wait_on_a_counter_ends_at_its_timeout_or_threshold);
	if (on_cci())
		tcase_add_test(topic, cci_ends_a_wait_for_an_endpoint_enabled_meanwhile);
	if (on_cci()) /* sockets sleeps on, against fi_cntr(3) */
		tcase_add_test(topic, an_error_ends_a_wait_on_a_counter);
}
