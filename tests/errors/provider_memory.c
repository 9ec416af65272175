/* Each allocation fails in turn, from fi_getinfo to a first message of the libfabric provider. */
#include "../faults/heap.h"
#include "../libfabric/api/transfers.h"
#include "support/runner.h"
#include "support/usage.h"

static uint32_t failing; /* the allocation's number, or 0 once the call has been tried */
static bool was_reached;

static bool must_repeat(ssize_t result)
{
	const bool is_reached = heap_stop_failing() && failing;

	was_reached |= is_reached;
	failing = 0;
	/* libfabric gives ENODATA whenever a provider's getinfo fails. */
	REQUIRE(result >= 0 || (is_reached && (result == -FI_ENOMEM || result == -FI_ENODATA)),
		"it gave %s", fi_strerror((int)-result));
	return result < 0;
}

static uint32_t step, chosen_step, chosen_allocation;

/* A call that fails for want of memory must work the second time. */
#define STEP(call)                                                                                 \
	for (failing = ++step == chosen_step ? chosen_allocation : 0;                              \
	     heap_fail_at(failing), must_repeat(call);)                                            \
	continue

static void open_domain(enum fi_ep_type type)
{
	struct fi_info *hints = hints_new(type);

	site = (struct site){0};
	STEP(fi_getinfo(API_VERSION, LOOPBACK, NULL, FI_SOURCE, hints, &site.info));
	keep_info(site.info);
	STEP(fi_fabric(site.info->fabric_attr, &site.fabric, NULL));
	keep(&site.fabric->fid);
	STEP(fi_domain(site.fabric, site.info, &site.domain, NULL));
	keep(&site.domain->fid);
	if (type == FI_EP_MSG)
		return;
	STEP(fi_av_open(site.domain, &(struct fi_av_attr){0}, &site.av, NULL));
	keep(&site.av->fid);
}

static void open_sender(void)
{
	struct fi_cq_attr attributes = {.format = FI_CQ_FORMAT_TAGGED, .wait_obj = FI_WAIT_FD};
	struct fid_cntr *counter = NULL;

	sender = (struct side){.rx_cq = cq_open(FI_CQ_FORMAT_TAGGED, FI_WAIT_NONE)};
	STEP(fi_cq_open(site.domain, &attributes, &sender.tx_cq, NULL));
	keep(&sender.tx_cq->fid);
	STEP(fi_cntr_open(site.domain, &(struct fi_cntr_attr){.wait_obj = FI_WAIT_FD}, &counter,
			  NULL));
	keep(&counter->fid);
	STEP(fi_eq_open(site.fabric, &(struct fi_eq_attr){.wait_obj = FI_WAIT_FD}, &sender.eq,
			NULL));
	keep(&sender.eq->fid);
	STEP(fi_endpoint(site.domain, site.info, &sender.ep, NULL));
	keep(&sender.ep->fid);
	SUCCEEDS(fi_ep_bind(sender.ep, &sender.tx_cq->fid, FI_TRANSMIT));
	SUCCEEDS(fi_ep_bind(sender.ep, &sender.rx_cq->fid, FI_RECV));
	SUCCEEDS(fi_ep_bind(sender.ep, &counter->fid, FI_SEND));
	SUCCEEDS(fi_ep_bind(sender.ep, site.av ? &site.av->fid : &sender.eq->fid, 0));
	STEP(fi_enable(sender.ep));
}

static void register_region(uint64_t key)
{
	static uint8_t byte;
	struct fid_mr *region = NULL;

	STEP(fi_mr_reg(site.domain, &byte, 1, REMOTE_ACCESS, 0, key, 0, &region, NULL));
	keep(&region->fid);
}

static void connect_sender(void)
{
	struct listener listener = {.eq = eq_open(FI_WAIT_FD)};

	STEP(fi_passive_ep(site.fabric, site.info, &listener.pep, NULL));
	keep(&listener.pep->fid);
	SUCCEEDS(fi_pep_bind(listener.pep, &listener.eq->fid, 0));
	STEP(fi_listen(listener.pep));
	listener.name = name_of(&listener.pep->fid);
	receiver = side_prepare(request_connection(&sender, &listener), (struct side_spec){0});
	accept_connection(&sender, &receiver);
}

static int insert(struct sockaddr_in name, fi_addr_t *address)
{
	int error = 0;

	return fi_av_insert(site.av, &name, 1, address, FI_SYNC_ERR, &error) == 1 ? 0 : -abs(error);
}

/* A region and an address come before the endpoint, which must take them on, and others after. */
static void run(enum fi_ep_type type)
{
	step = 0;
	open_domain(type);
	register_region(1);
	if (site.av)
		receiver = side_open();
	open_sender();
	register_region(2);
	if (site.av) {
		const struct sockaddr_in name = name_of(&sender.ep->fid);

		STEP(insert(name, &sender.address));
	} else {
		connect_sender();
	}
	exchange(&sender, &receiver);
	STEP(fi_recv(sender.ep, bytes_new(1, 0), 1, NULL, FI_ADDR_UNSPEC, NULL));
	close_all();
}

START_TEST(each_failed_allocation_gives_enomem_and_loses_nothing)
{
	uint32_t failures = 0;

	config_add("first", &(struct device_spec){"sock", LOOPBACK, NULL}, NULL);
	run(endpoint_types[_i]);
	usage_mark();
	for (chosen_step = step; chosen_step > 0; chosen_step--) {
		chosen_allocation = 0;
		do {
			was_reached = false;
			chosen_allocation++;
			run(endpoint_types[_i]);
			failures += was_reached;
		} while (was_reached);
	}
	ck_assert_uint_gt(failures, 20);
	expect_nothing_left_open();
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("provider memory");
	TCase *topic = runner_add_topic(suite, "memory", NULL, NULL);

	provider = "cci";
	tcase_add_loop_test(topic, each_failed_allocation_gives_enomem_and_loses_nothing, 0,
			    RELIABLE_TYPES);
	return runner_run(suite);
}
