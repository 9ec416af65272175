/* URIs, services, keys and directories. */
#include "suite.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int try_open(const char *service)
{
	cci_endpoint_t *endpoint = NULL;

	return service ? cci_create_endpoint_at(NULL, service, 0, &endpoint, NULL)
		       : cci_create_endpoint(NULL, 0, &endpoint, NULL);
}

static int try_connect(const struct node *node, const char *uri, cci_conn_attribute_t attribute)
{
	return cci_connect(node->endpoint, uri, NULL, 0, attribute, NULL, 0, NULL);
}

static void expect_reachable(const struct node *server)
{
	struct node client = node_open();

	expect_delivery(pair_open(&client, server, CCI_CONN_ATTR_RO).client, server);
}

static mode_t mode_of(const char *path)
{
	struct stat facts;

	EXPECT_SYSCALL(lstat(path, &facts));
	return facts.st_mode & 07777;
}

START_TEST(default_place_is_private_whatever_the_umask)
{
	umask(0);
	library_start(&sm_device, NULL);

	struct node node = node_open();

	ck_assert_str_eq(node.uri, text("sm://%s/%d/0", socket_directory(), getpid()));
	ck_assert_uint_eq(mode_of(text("%s/..", socket_directory())), 0700);
	ck_assert_uint_eq(mode_of(socket_directory()), 0700);
	ck_assert_uint_eq(mode_of(text("%s/%d+0", socket_directory(), getpid())), 0600);
	node_close(&node);
	ck_assert_int_eq(access(text("%s/%d+0", socket_directory(), getpid()), F_OK), -1);
	ck_assert_str_ne(node_open().uri, node.uri);
}
END_TEST

START_TEST(keys_choose_the_uri)
{
	library_start(&sm_device, text("path = %s/here/\npid = 77\nid = 5", scratch));

	struct node first = node_open();
	struct node second = node_open();

	ck_assert_str_eq(first.uri, text("sm://%s/here/%s/77/5", scratch, host_name()));
	ck_assert_str_eq(second.uri, text("sm://%s/here/%s/77/6", scratch, host_name()));
	expect_reachable(&first);
}
END_TEST

/* The second run's directory is itself too long for a socket's address. */
START_TEST(names_and_numbers_do_not_collide_however_long)
{
	const char *services[] = {"12", "12/3", "fe80::1-5000.a_b", text("%080d", 1)};

	library_start(&sm_device, text("path = %s/%0*d", scratch, _i ? 90 : 1, 0));
	for (size_t i = 0; i < COUNT_OF(services); i++) {
		struct node node = node_open_at(NULL, services[i]);

		ck_assert_str_eq(node.uri, text("sm://%s/%0*d/%s/%s", scratch, _i ? 90 : 1, 0,
						host_name(), services[i]));
		EXPECT_STATUS(try_open(services[i]), CCI_EBUSY);
		expect_reachable(&node);
	}
}
END_TEST

START_TEST(service_that_is_no_name_is_invalid)
{
	const char *services[] = {".",	 "..",	  "../x", "a/b",   "1/2/3",	    "1/",
				  "1+2", "=lock", "a b",  "1/2\n", text("%081d", 1)};

	library_start(&sm_device, NULL);
	for (size_t i = 0; i < COUNT_OF(services); i++) {
		EXPECT_STATUS(try_open(services[i]), CCI_EINVAL);
		expect_sentence("PID/ID");
	}
}
END_TEST

START_TEST(connect_refuses_what_cannot_be_reached_and_waits_for_what_can)
{
	const char *malformed[] = {"sm://a",
				   "sm://tmp/host/1/2",
				   "sm:///name",
				   "sm:///host/1/2",
				   "sm:///tmp//name",
				   "sm:///tmp/host/",
				   "sm:///tmp/host/..",
				   text("sm:///%0300d/host/name", 0)};

	library_start(&sm_device, NULL);

	struct node client = node_open();

	for (size_t i = 0; i < COUNT_OF(malformed); i++)
		REQUIRE(try_connect(&client, malformed[i], CCI_CONN_ATTR_RO) == CCI_EINVAL, "%s",
			malformed[i]);
	EXPECT_STATUS(try_connect(&client, text("sm://%s/far-away/1/0", scratch), CCI_CONN_ATTR_RO),
		      CCI_EADDRNOTAVAIL);
	EXPECT_STATUS(try_connect(&client, client.uri, CCI_CONN_ATTR_UU_MC_TX),
		      CCI_ERR_NOT_IMPLEMENTED);
	expect_sentence("multicast");

	connect_start(&client, text("sm://%s/late", socket_directory()), CCI_CONN_ATTR_RO, 1, 0);
	expect_no_event(&client);

	struct node server = node_open_at(NULL, "late");

	expect_delivery(pair_accept(&client, &server, 1).client, &server);
}
END_TEST

START_TEST(directory_that_others_control_is_refused)
{
	const char *path = text("%s/cci-%u", scratch, geteuid());

	library_start(&sm_device, NULL);
	EXPECT_SYSCALL(symlink(scratch, path));
	EXPECT_STATUS(try_open(NULL), CCI_EINVAL);
	expect_sentence("not a directory");

	EXPECT_SYSCALL(unlink(path));
	EXPECT_SYSCALL(mkdir(path, 0700));
	EXPECT_SYSCALL(chmod(path, 01777));
	EXPECT_STATUS(try_open(NULL), CCI_EINVAL);
	expect_sentence("other users can write");

	EXPECT_SYSCALL(chmod(path, 0700));
	if (chown(path, geteuid() + 1, -1) == 0) {
		EXPECT_STATUS(try_open(NULL), CCI_EINVAL);
		expect_sentence("belongs to user");
	}
}
END_TEST

START_TEST(path_that_all_users_share_gets_a_directory_for_each)
{
	EXPECT_SYSCALL(chmod(scratch, 01777));
	EXPECT_SYSCALL(unsetenv("TMPDIR"));
	library_start(&sm_device, text("path = %s", scratch));
	ck_assert_str_eq(node_open_at(NULL, "a").uri, text("sm://%s/a", socket_directory()));
}
END_TEST

START_TEST(path_that_cannot_be_in_a_uri_is_refused)
{
	const char *paths[] = {"relative", "/", text("%s/%0240d", scratch, 0)};

	library_start(&sm_device, text("path = %s", paths[_i]));
	EXPECT_STATUS(try_open(NULL), CCI_EINVAL);
	expect_sentence("path");
}
END_TEST

START_TEST(file_that_is_no_socket_is_never_removed)
{
	library_start(&sm_device, NULL);
	(void)node_open();

	const char *path = text("%s/notes", socket_directory());

	EXPECT_SYSCALL(close(creat(path, 0600)));
	EXPECT_STATUS(try_open("notes"), CCI_EBUSY);
	EXPECT_SYSCALL(access(path, F_OK));
}
END_TEST

void add_name_tests(Suite *suite)
{
	TCase *topic = add_topic(suite, "names");

	tcase_add_test(topic, default_place_is_private_whatever_the_umask);
	tcase_add_test(topic, keys_choose_the_uri);
	tcase_add_loop_test(topic, names_and_numbers_do_not_collide_however_long, 0, 2);
	tcase_add_test(topic, service_that_is_no_name_is_invalid);
	tcase_add_test(topic, connect_refuses_what_cannot_be_reached_and_waits_for_what_can);
	tcase_add_test(topic, directory_that_others_control_is_refused);
	tcase_add_test(topic, path_that_all_users_share_gets_a_directory_for_each);
	tcase_add_loop_test(topic, path_that_cannot_be_in_a_uri_is_refused, 0, 3);
	tcase_add_test(topic, file_that_is_no_socket_is_never_removed);
}
