/* A program that loads libcci or libfabric by itself, and unloads it in the middle of a connect. */
#include <cci.h>
#include <check.h>
#include <dlfcn.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CALL(function) ((__typeof__(function) *)dlsym(library, #function))

enum {
	PATIENCE_MS = 30000,
	URI_BYTES = 64
};

static void *library;
static struct sockaddr_in silent_name;
static int silent_socket;

static void load(const char *path)
{
	FILE *config = tmpfile();
	char name[URI_BYTES];

	ck_assert_ptr_nonnull(config);
	fprintf(config, "[test]\ntransport = sock\nip = 127.0.0.1\n");
	fflush(config);
	snprintf(name, sizeof(name), "/proc/self/fd/%d", fileno(config));
	setenv("CCI_CONFIG", name, 1);
	ck_assert_ptr_null(dlopen("libcci.so.2", RTLD_NOW | RTLD_NOLOAD));
	library = dlopen(path, RTLD_NOW);
	ck_assert_msg(library, "%s", dlerror());
}

static void open_silent_server(void)
{
	silent_socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	silent_name = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	ck_assert_int_eq(bind(silent_socket, (void *)&silent_name, sizeof(silent_name)), 0);
	ck_assert_int_eq(
		getsockname(silent_socket, (void *)&silent_name, &(socklen_t){sizeof(silent_name)}),
		0);
}

/* Only the library's threads can send another request, so one shows that they still run. */
static void unload_and_go_on(void)
{
	char byte = 0;

	ck_assert_int_eq(dlclose(library), 0);
	while (recv(silent_socket, &byte, 1, MSG_DONTWAIT) >= 0)
		continue;
	ck_assert_int_eq(poll(&(struct pollfd){silent_socket, POLLIN, 0}, 1, PATIENCE_MS), 1);
}

START_TEST(a_program_goes_on_after_unloading_libcci)
{
	cci_endpoint_t *endpoint = NULL;
	char uri[URI_BYTES];
	uint32_t caps = 0;

	load(LIBCCI);
	snprintf(uri, sizeof(uri), "sock://127.0.0.1:%u", ntohs(silent_name.sin_port));
	ck_assert_int_eq(CALL(cci_init)(CCI_ABI_VERSION, 0, &caps), CCI_SUCCESS);
	ck_assert_int_eq(CALL(cci_create_endpoint)(NULL, 0, &endpoint, NULL), CCI_SUCCESS);
	ck_assert_int_eq(CALL(cci_connect)(endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL),
			 CCI_SUCCESS);
	unload_and_go_on();
}
END_TEST

#if HAS_LIBFABRIC
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>

/* Not local, so that what is never closed is no leak. */
static struct fi_info *info;
static struct fid_fabric *fabric;
static struct fid_domain *domain;
static struct fid_eq *eq;
static struct fid_cq *cq;
static struct fid_ep *ep;

/* Only closing the endpoint would join its thread. */
const char *__tsan_default_options(void);

const char *__tsan_default_options(void)
{
	return "report_thread_leaks=0";
}

START_TEST(a_program_goes_on_after_unloading_libfabric)
{
	struct fi_info hints = {.ep_attr = &(struct fi_ep_attr){.type = FI_EP_MSG}};

	setenv("FI_PROVIDER", "cci", 1);
	load("libfabric.so.1");
	ck_assert_int_eq(CALL(fi_getinfo)(FI_VERSION(1, 17), NULL, NULL, 0, &hints, &info), 0);
	ck_assert_int_eq(CALL(fi_fabric)(info->fabric_attr, &fabric, NULL), 0);
	ck_assert_int_eq(fi_domain(fabric, info, &domain, NULL), 0);
	ck_assert_int_eq(fi_eq_open(fabric, &(struct fi_eq_attr){0}, &eq, NULL), 0);
	ck_assert_int_eq(fi_cq_open(domain, &(struct fi_cq_attr){0}, &cq, NULL), 0);
	ck_assert_int_eq(fi_endpoint(domain, info, &ep, NULL), 0);
	ck_assert_int_eq(fi_ep_bind(ep, &eq->fid, 0), 0);
	ck_assert_int_eq(fi_ep_bind(ep, &cq->fid, FI_TRANSMIT | FI_RECV), 0);
	ck_assert_int_eq(fi_connect(ep, &silent_name, NULL, 0), 0);
	unload_and_go_on();
}
END_TEST
#endif

int main(void)
{
	Suite *suite = suite_create("unloading");
	TCase *topic = tcase_create("unloading");
	SRunner *runner = srunner_create(suite);

	tcase_add_checked_fixture(topic, open_silent_server, NULL);
	tcase_set_timeout(topic, 2.0 * PATIENCE_MS / 1000);
	tcase_add_test(topic, a_program_goes_on_after_unloading_libcci);
#if HAS_LIBFABRIC
	tcase_add_test(topic, a_program_goes_on_after_unloading_libfabric);
#endif
	suite_add_tcase(suite, topic);
	srunner_run_all(runner, CK_ENV);

	int failures = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
