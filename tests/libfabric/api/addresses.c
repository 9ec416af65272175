/* Names and address vectors. Nothing is sent to the made-up names. */
#include "topics.h"

#include <stdio.h>

static const enum fi_av_type av_types[] = {FI_AV_TABLE, FI_AV_MAP};

static struct sockaddr_in name_with_port(uint16_t port)
{
	return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static void expect_entry(fi_addr_t address, struct sockaddr_in expected)
{
	struct sockaddr_in name = {0};
	size_t length = sizeof(name);

	SUCCEEDS(fi_av_lookup(site.av, address, &name, &length));
	EXPECT_EQUAL(length, sizeof(name));
	EXPECT(same_name(&name, &expected));
}

static void open_vector(enum fi_av_type type)
{
	site_open(FI_EP_RDM);
	site.av = av_open((struct fi_av_attr){.type = type, .count = 2});
}

START_TEST(a_table_numbers_its_entries_from_zero_and_grows)
{
	struct sockaddr_in names[5];
	fi_addr_t addresses[3];

	open_vector(FI_AV_TABLE);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		names[i] = name_with_port((uint16_t)(7000 + i));
	EXPECT_RESULT(fi_av_insert(site.av, names, 2, NULL, FI_MORE, NULL), 2);
	EXPECT_RESULT(fi_av_insert(site.av, names + 2, 3, addresses, 0, NULL), 3);
	for (size_t i = 0; i < COUNT_OF(addresses); i++)
		EXPECT_EQUAL(addresses[i], 2 + i);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		expect_entry(i, names[i]);
}
END_TEST

START_TEST(a_table_reuses_its_lowest_free_index)
{
	fi_addr_t removed[] = {0, 2};

	site_open(FI_EP_RDM);
	for (uint16_t i = 0; i < 4; i++)
		av_insert(site.av, name_with_port(7000 + i));
	SUCCEEDS(fi_av_remove(site.av, removed, COUNT_OF(removed), 0));
	EXPECT_EQUAL(av_insert(site.av, name_with_port(7004)), 0);
	EXPECT_EQUAL(av_insert(site.av, name_with_port(7005)), 2);
	EXPECT_EQUAL(av_insert(site.av, name_with_port(7006)), 4);
	expect_entry(2, name_with_port(7005));
}
END_TEST

START_TEST(a_removed_peer_can_be_inserted_and_reached_again)
{
	open_vector(av_types[_i]);
	sender = side_open();
	receiver = side_open();
	EXPECT_EQUAL(exchange(&sender, &receiver).source, sender.address);
	SUCCEEDS(fi_av_remove(site.av, &receiver.address, 1, 0));

	struct side third = side_open();

	receiver.address = av_insert(site.av, name_of(&receiver.ep->fid));
	exchange(&sender, &third);
	exchange(&sender, &receiver);
	EXPECT_EQUAL(exchange(&receiver, &sender).source, receiver.address);
}
END_TEST

START_TEST(entries_can_be_given_by_node_and_service)
{
	char service[8];

	open_vector(av_types[_i]);
	sender = side_open();
	receiver = side_prepare(site.info, (struct side_spec){0});
	SUCCEEDS(fi_enable(receiver.ep));
	snprintf(service, sizeof(service), "%u", ntohs(name_of(&receiver.ep->fid).sin_port));
	EXPECT_RESULT(fi_av_insertsvc(site.av, LOOPBACK, service, &receiver.address, 0, NULL), 1);
	exchange(&sender, &receiver);
}
END_TEST

START_TEST(a_range_of_services_gives_an_entry_each)
{
	fi_addr_t addresses[2];

	open_vector(av_types[_i]);
	EXPECT_RESULT(fi_av_insertsym(site.av, LOOPBACK, 1, "7000", 2, addresses, 0, NULL), 2);
	expect_entry(addresses[0], name_with_port(7000));
	expect_entry(addresses[1], name_with_port(7001));
}
END_TEST

START_TEST(a_bad_name_fails_alone)
{
	struct sockaddr_in names[] = {name_with_port(7000), {0}, name_with_port(7002)};
	fi_addr_t addresses[3];
	int errors[3] = {1, 0, 1};

	site_open(FI_EP_RDM);
	EXPECT_RESULT(fi_av_insert(site.av, names, 3, addresses, FI_SYNC_ERR, errors), 2);
	EXPECT(!errors[0] && errors[1] && !errors[2]);
	EXPECT_EQUAL(addresses[1], FI_ADDR_NOTAVAIL);
	expect_entry(addresses[2], names[2]);
}
END_TEST

START_TEST(a_sender_has_no_address_until_it_is_inserted)
{
	struct fi_info *hints = hints_new(_i ? FI_EP_DGRAM : FI_EP_RDM);

	hints->caps |= FI_SOURCE;
	site_open_with(hints);
	receiver = side_open();

	struct fid_av *at_receiver = site.av;

	site.av = av_open((struct fi_av_attr){.type = FI_AV_TABLE});
	sender = side_open();
	receiver.address = av_insert(site.av, name_of(&receiver.ep->fid));
	EXPECT_EQUAL(exchange(&sender, &receiver).source, FI_ADDR_NOTAVAIL);
	sender.address = av_insert(at_receiver, name_of(&sender.ep->fid));
	exchange(&receiver, &sender);
	EXPECT_EQUAL(exchange(&sender, &receiver).source, sender.address);
}
END_TEST

START_TEST(short_buffers_get_the_length_that_is_needed)
{
	struct sockaddr_in name = name_with_port(7000);
	char text[64] = "";
	size_t length = sizeof(text);

	site_open(FI_EP_RDM);
	sender = side_open();
	EXPECT(fi_av_straddr(site.av, &name, text, &length) == text);
	EXPECT(strstr(text, LOOPBACK ":7000"));
	EXPECT_EQUAL(length, strlen(text) + 1);

	length = 2;
	EXPECT_RESULT(fi_getname(&sender.ep->fid, bytes_new(length, 0), &length), -FI_ETOOSMALL);
	EXPECT_EQUAL(length, sizeof(name));
	length = 2;
	SUCCEEDS(fi_av_lookup(site.av, sender.address, bytes_new(length, 0), &length));
	EXPECT_EQUAL(length, sizeof(name));
	EXPECT(fi_av_lookup(site.av, MIB(1), &name, &length) < 0);
}
END_TEST

void add_addresses(TCase *topic)
{
	tcase_add_test(topic, a_table_numbers_its_entries_from_zero_and_grows);
	tcase_add_loop_test(topic, a_removed_peer_can_be_inserted_and_reached_again, 0, 2);
	tcase_add_loop_test(topic, entries_can_be_given_by_node_and_service, 0, 2);
	/* sockets never knows the source of a datagram. */
	tcase_add_loop_test(topic, a_sender_has_no_address_until_it_is_inserted, 0,
			    on_cci() ? 2 : 1);
	tcase_add_test(topic, short_buffers_get_the_length_that_is_needed);
	/* Against fi_av(3), sockets appends to a table, gets ranges wrong and lacks FI_SYNC_ERR. */
	if (on_cci()) {
		tcase_add_test(topic, a_table_reuses_its_lowest_free_index);
		tcase_add_loop_test(topic, a_range_of_services_gives_an_entry_each, 0, 2);
		tcase_add_test(topic, a_bad_name_fails_alone);
	}
}
