#include "trio.h"

struct host *server, *client, *victim;

void set_option(const struct host *host, cci_opt_name_t name, uint32_t value)
{
	ck_assert_int_eq(cci_set_opt(host->endpoint, name, &value), CCI_SUCCESS);
}

void open_hosts(void)
{
	world_reset(1);
	network = (struct network){.delay_ns = 50 * MICROSECOND};
	server = hosts_create(3);
	client = server + 1;
	victim = server + 2;
	for (struct host *host = server; host <= victim; host++) {
		host->endpoint_flags = CCI_ENDPOINT_ADDRESSES;
		ck_assert_int_eq(host_open(host), CCI_SUCCESS);
		set_option(host, CCI_OPT_ENDPT_SEND_TIMEOUT, TIMEOUT_NS / MICROSECOND);
	}
}

cci_address_t address_of(const struct host *peer, const struct host *host)
{
	cci_address_t address = 0;

	ck_assert_int_eq(cci_address_insert(host->endpoint, peer->uri, &address), CCI_SUCCESS);
	return address;
}

void post_op(const struct host *host, cci_op_t op)
{
	op.size = sizeof(op);
	ck_assert_int_eq(cci_post(host->endpoint, &op), CCI_SUCCESS);
	world_run_for(10 * MILLISECOND);
}

void post(const struct host *host, cci_op_kind_t kind, int flags, size_t length)
{
	static uint8_t bytes[2 * CCI_OP_EAGER_BYTES];

	post_op(host, (cci_op_t){.kind = kind,
				 .flags = flags,
				 .address = host == server ? 0 : address_of(server, host),
				 .parts = &(struct iovec){bytes, length},
				 .part_count = length != 0});
}

int next_status(const struct host *host)
{
	cci_event_t *event = NULL;
	int status = cci_get_event(host->endpoint, &event);

	if (status != CCI_SUCCESS)
		return status;
	status = (int)event->send.status;
	ck_assert_int_eq(cci_return_event(event), CCI_SUCCESS);
	return status;
}
