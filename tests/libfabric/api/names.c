/* Names that are not IPv4 addresses, and names that the program chooses. */
#include "topics.h"

#include <unistd.h>

/* IPv6 comes last, since a host may lack it. */
static const struct device_spec devices[] = {{"sm", NULL, NULL}, {"auto", "::1", NULL}};

struct any_name {
	union {
		struct sockaddr_in6 v6;
		uint8_t bytes[FI_NAME_MAX];
	};
	size_t length;
};

static struct any_name any_name_of(struct fid *endpoint)
{
	struct any_name name = {.length = FI_NAME_MAX};

	SUCCEEDS(fi_getname(endpoint, name.bytes, &name.length));
	if (site.info->addr_format == FI_SOCKADDR_IN6) {
		EXPECT_EQUAL(name.length, sizeof(name.v6));
		EXPECT(name.v6.sin6_family == AF_INET6 && name.v6.sin6_port);
		EXPECT(IN6_IS_ADDR_LOOPBACK(&name.v6.sin6_addr));
	} else {
		EXPECT_EQUAL(name.length, FI_NAME_MAX);
	}
	return name;
}

static void open_site_on(const struct device_spec *device, enum fi_ep_type type)
{
	site_open_on(*device, type);
	EXPECT_EQUAL(site.info->addr_format == FI_SOCKADDR_IN6, device->ip != NULL);
}

static struct side open_and_insert(void)
{
	struct side side = side_prepare(site.info, (struct side_spec){0});

	SUCCEEDS(fi_enable(side.ep));

	struct any_name name = any_name_of(&side.ep->fid);
	struct any_name entry = {.length = FI_NAME_MAX};

	EXPECT_RESULT(fi_av_insert(site.av, name.bytes, 1, &side.address, 0, NULL), 1);
	SUCCEEDS(fi_av_lookup(site.av, side.address, entry.bytes, &entry.length));
	EXPECT(entry.length == name.length && memcmp(entry.bytes, name.bytes, name.length) == 0);
	return side;
}

START_TEST(cci_reaches_and_recognises_a_peer_by_any_kind_of_name)
{
	open_site_on(&devices[_i], FI_EP_RDM);
	sender = open_and_insert();
	receiver = open_and_insert();
	EXPECT_EQUAL(exchange(&sender, &receiver).source, sender.address);
	EXPECT_EQUAL(exchange(&receiver, &sender).source, receiver.address);
}
END_TEST

static struct listener listener_prepare(void)
{
	struct listener listener = {.eq = eq_open(FI_WAIT_UNSPEC)};

	SUCCEEDS(fi_passive_ep(site.fabric, site.info, &listener.pep, NULL));
	keep(&listener.pep->fid);
	SUCCEEDS(fi_pep_bind(listener.pep, &listener.eq->fid, 0));
	return listener;
}

START_TEST(cci_connects_by_any_kind_of_name)
{
	open_site_on(&devices[_i], FI_EP_MSG);

	struct listener listener = listener_prepare();

	SUCCEEDS(fi_listen(listener.pep));

	struct any_name name = any_name_of(&listener.pep->fid);

	sender = side_prepare(site.info, (struct side_spec){0});
	SUCCEEDS(fi_connect(sender.ep, name.bytes, NULL, 0));
	receiver = side_prepare(expect_cm_event(listener.eq, FI_CONNREQ, &listener.pep->fid).info,
				(struct side_spec){0});
	accept_connection(&sender, &receiver);
	exchange(&sender, &receiver);
}
END_TEST

/* Another process may take the free port first, so this tries until it gets one. */
static struct sockaddr_in set_a_free_name(struct fid *endpoint)
{
	struct sockaddr_in name;
	int result = -FI_EADDRINUSE;

	for (int tries = 0; result == -FI_EADDRINUSE && tries < 100; tries++) {
		EXPECT_SYSCALL(close(hold_port(SOCK_STREAM, &name)));
		result = fi_setname(endpoint, &name, sizeof(name));
	}
	SUCCEEDS(result);
	return name;
}

START_TEST(an_endpoint_is_reached_at_the_name_that_it_was_given)
{
	site_open(FI_EP_RDM);
	sender = side_open();
	receiver = side_prepare(site.info, (struct side_spec){0});

	struct sockaddr_in wanted = set_a_free_name(&receiver.ep->fid);

	SUCCEEDS(fi_enable(receiver.ep));

	struct sockaddr_in name = name_of(&receiver.ep->fid);

	EXPECT(same_name(&name, &wanted));
	receiver.address = av_insert(site.av, wanted);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(a_listener_is_reached_at_the_name_that_it_was_given)
{
	site_open(FI_EP_MSG);

	struct listener listener = listener_prepare();

	listener.name = set_a_free_name(&listener.pep->fid);
	SUCCEEDS(fi_listen(listener.pep));
	sender = side_prepare(site.info, (struct side_spec){0});
	receiver = side_prepare(request_connection(&sender, &listener), (struct side_spec){0});
	accept_connection(&sender, &receiver);
}
END_TEST

START_TEST(cci_forgets_a_name_that_it_has_refused)
{
	site_open(FI_EP_RDM);
	pair_prepare((struct side_spec){0});
	side_start(&sender);

	struct sockaddr_in taken = name_of(&sender.ep->fid);

	EXPECT_RESULT(fi_setname(&sender.ep->fid, &taken, sizeof(taken)), -FI_EOPBADSTATE);
	EXPECT_RESULT(fi_setname(&receiver.ep->fid, &taken, sizeof(taken) - 1), -FI_EINVAL);
	EXPECT_RESULT(fi_setname(&receiver.ep->fid, &taken, sizeof(taken)), -FI_EADDRINUSE);
	side_start(&receiver);
	exchange(&sender, &receiver);

	site_open(FI_EP_MSG);

	struct listener listener = listener_prepare();

	EXPECT_RESULT(fi_setname(&listener.pep->fid, &taken, sizeof(taken)), -FI_EADDRINUSE);
	SUCCEEDS(fi_listen(listener.pep));
}
END_TEST

static bool has_ipv6(void)
{
	struct sockaddr_in6 name = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
	int probe = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (probe < 0)
		return false;

	bool is_bound = bind(probe, (struct sockaddr *)&name, sizeof(name)) == 0;

	close(probe);
	return is_bound;
}

void add_names(TCase *topic)
{
	int kinds = has_ipv6() ? 2 : 1;

	tcase_add_test(topic, an_endpoint_is_reached_at_the_name_that_it_was_given);
	tcase_add_test(topic, a_listener_is_reached_at_the_name_that_it_was_given);
	if (!on_cci())
		return;
	tcase_add_loop_test(topic, cci_reaches_and_recognises_a_peer_by_any_kind_of_name, 0, kinds);
	tcase_add_loop_test(topic, cci_connects_by_any_kind_of_name, 0, kinds);
	tcase_add_test(topic, cci_forgets_a_name_that_it_has_refused);
}
