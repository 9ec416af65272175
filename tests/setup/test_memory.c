/* Loading when an allocation fails. The linker sends the library's malloc and calloc here. */
#include "load.h"
#include "sys/log.h"

#include <stdlib.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

static int countdown; /* the allocation that takes it to 0 fails */

static bool should_fail(void)
{
	if (countdown == 0 || --countdown > 0)
		return false;
	errno = ENOMEM;
	return true;
}

void *__wrap_malloc(size_t size)
{
	return should_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return should_fail() ? NULL : __real_calloc(count, size);
}

/* The tests' own allocations, and those of Check, must not fail. */
static bool load_failing(int allocation)
{
	static const struct cci_ctp_core core = {.log = log_write, .fail = error_set};
	struct catalog *loaded;
	cci_status_t status;
	bool failed;

	capture_start();
	countdown = allocation;
	status = catalog_load(&core, &loaded);
	failed = countdown == 0;
	countdown = 0;
	logged = capture_stop();
	ck_assert_msg(status == (failed ? CCI_ENOMEM : CCI_SUCCESS), "allocation %d gave %d: %s",
		      allocation, status, logged);
	if (failed)
		assert_contains(error_last(), "out of memory");
	catalog_free(loaded);
	return failed;
}

START_TEST(each_failed_allocation_gives_enomem)
{
	int allocation = 1;

	install_stub("picky", "plugins", "cci_ctp_picky.so");
	install_stub("other", "plugins", "cci_ctp_other.so");
	setenv("CCI_CTP", "sock,picky,absent", 1);
	setenv("CCI_SOCK_MTU", "1400", 1);
	ck_assert_int_eq(load_text(LOOPBACK_DEVICE "own = 1\n[b]\ntransport = gni\n"
						   "[c]\ntransport = sock\ninterface = absent0\n"),
			 CCI_SUCCESS);
	while (load_failing(allocation))
		allocation++;
	ck_assert_int_gt(allocation, 100);
}
END_TEST

int main(void)
{
	TCase *tests = load_case("memory");

	tcase_add_test(tests, each_failed_allocation_gives_enomem);
	return fixture_run("memory", tests);
}
