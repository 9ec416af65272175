#include "support/child.h"
#include "system.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

static atomic_bool is_polling, is_stuck;

static void never_return(int signal_number)
{
	(void)signal_number;
	is_stuck = true;
	for (;;)
		pause();
}

static void tick(int signal_number)
{
	(void)signal_number;
}

static void *poll_for_ever(void *endpoint)
{
	cci_event_t *event = NULL;

	while (cci_get_event(endpoint, &event) == CCI_EAGAIN)
		is_polling = true;
	return NULL;
}

/* A poller holds the lock most of the time, and then the progress thread cannot answer. */
static void exit_beside_a_stuck_poller(int channel, const void *unused)
{
	const struct timeval period = {.tv_usec = 1000};
	pthread_t poller;

	(void)channel;
	(void)unused;
	library_start(&sock_device, NULL);
	signal(SIGUSR1, never_return);
	signal(SIGALRM, tick);
	ck_assert_int_eq(pthread_create(&poller, NULL, poll_for_ever, (void *)node_open().endpoint),
			 0);
	WAIT_UNTIL(is_polling);
	ck_assert_int_eq(pthread_kill(poller, SIGUSR1), 0);
	WAIT_UNTIL(is_stuck);
	EXPECT_SYSCALL(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL));
}

START_TEST(exit_gives_up_on_a_lock_that_is_never_freed_even_under_a_fast_timer)
{
	struct child child = child_start(exit_beside_a_stuck_poller, NULL);

	child_join(&child);
}
END_TEST

void add_exit_tests(Suite *suite)
{
	tcase_add_test(add_topic(suite, "exit"),
		       exit_gives_up_on_a_lock_that_is_never_freed_even_under_a_fast_timer);
}
