/* Replays the packets in v2/ against the library. CK_RUN_CASE chooses one topic. */
#include "suite.h"
#include "support/netns.h"

const struct carrier *const carriers[CARRIERS] = {&datagram_carrier, &pipe_carrier};
bool is_isolated;

cci_event_t *hold_text(const char *text)
{
	cci_event_t *event = expect_event(&library, CCI_EVENT_RECV);

	ck_assert_uint_eq(event->recv.len, strlen(text));
	ck_assert_mem_eq(event->recv.ptr, text, strlen(text));
	return event;
}

void expect_text(const char *text)
{
	EXPECT_OK(cci_return_event(hold_text(text)));
}

void send_text(cci_connection_t *connection, const char *text, uint32_t number)
{
	EXPECT_OK(cci_send(connection, text, (uint32_t)strlen(text), CONTEXT(number), 0));
}

void ask_for_notices(void)
{
	option_set(library.endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED | CCI_NOTICE_WRITTEN);
}

int main(void)
{
	Suite *suite = suite_create("wire");

	is_isolated = netns_isolate();
	if (!is_isolated) {
		puts("Skipped: multicast, since only root can make network namespaces");
		fflush(stdout);
	}
	add_handshake_tests(suite);
	add_datagram_tests(suite);
	add_record_tests(suite);
	add_frame_tests(suite);
	add_version_1_tests(suite);
#if HAS_OPENSSL
	add_keyed_tests(suite);
#endif
	return runner_run(suite);
}
