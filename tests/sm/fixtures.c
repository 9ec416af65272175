#include "suite.h"

#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

const struct device_spec sm_device = {.transport = "sm"};
char scratch[] = "/tmp/cci-sm-XXXXXX";

static void make_scratch(void)
{
	ck_assert_ptr_nonnull(mkdtemp(scratch));
	EXPECT_SYSCALL(setenv("TMPDIR", scratch, 1));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *where)
{
	(void)facts;
	(void)kind;
	(void)where;
	return remove(path);
}

static void remove_scratch(void)
{
	(void)cci_finalize();
	EXPECT_SYSCALL(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
}

TCase *add_topic(Suite *suite, const char *name)
{
	return runner_add_topic(suite, name, make_scratch, remove_scratch);
}

const char *text(const char *format, ...)
{
	static char texts[16][2 * NODE_URI_BYTES];
	static size_t next;
	char *result = texts[next++ % COUNT_OF(texts)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result, sizeof(texts[0]), format, arguments);
	va_end(arguments);
	return result;
}

const char *host_name(void)
{
	static char host[HOST_NAME_MAX + 1];

	EXPECT_SYSCALL(gethostname(host, sizeof(host)));
	return host;
}

const char *socket_directory(void)
{
	return text("%s/cci-%u/%s", scratch, geteuid(), host_name());
}

void expect_sentence(const char *part)
{
	REQUIRE(strstr(cci_last_error(), part), "\"%s\" lacks \"%s\"", cci_last_error(), part);
}

uint32_t draw(uint64_t *state, uint32_t bound)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)((*state >> 32) * bound >> 32);
}

struct node poller_open(void)
{
	return poller_open_with(0);
}

struct node poller_open_with(int flags)
{
	struct node node = {.handle = -1};
	char *uri = NULL;

	EXPECT_OK(cci_create_endpoint(NULL, flags, &node.endpoint, NULL));
	EXPECT_OK(cci_get_opt(node.endpoint, CCI_OPT_ENDPT_URI, &uri));
	snprintf(node.uri, sizeof(node.uri), "%s", uri);
	free(uri);
	return node;
}

size_t find_mappings(const char *name, struct mapping *found, size_t capacity)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[PATH_MAX];
	size_t count = 0;

	ck_assert_ptr_nonnull(maps);
	while (fgets(line, sizeof(line), maps)) {
		char *dash = NULL;

		if (!strstr(line, name))
			continue;
		if (count < capacity) {
			found[count].start = strtoumax(line, &dash, 16);
			found[count].end = strtoumax(dash + 1, NULL, 16);
		}
		count++;
	}
	fclose(maps);
	return count;
}
