/* One message whose length and offsets need more than 32 bits. */
#include "posted.h"

#include <sys/mman.h>
#include <unistd.h>

/* It does not divide 2^32, so an offset that wraps finds other bytes. */
static const size_t period = MIB(3);

/* The first and the last period are memory of their own. Those between are all the same pages. */
static uint8_t *map_mirrored(size_t periods)
{
	const int access = PROT_READ | PROT_WRITE;
	int file = memfd_create("mirror", MFD_CLOEXEC);
	uint8_t *start =
		mmap(NULL, periods * period, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(start != MAP_FAILED, "mmap: %s", strerror(errno));
	EXPECT_SYSCALL(ftruncate(file, (off_t)(3 * period)));
	for (size_t i = 0; i < periods; i++) {
		size_t piece = (i > 0) + (i == periods - 1);

		REQUIRE(mmap(start + i * period, period, access,
			     MAP_SHARED | MAP_FIXED | MAP_POPULATE, file,
			     (off_t)(piece * period)) != MAP_FAILED,
			"mmap: %s", strerror(errno));
	}
	close(file);
	return start;
}

START_TEST(message_above_4_gib_arrives_whole)
{
	const size_t periods = MIB(4096) / period + 2;
	const size_t places[] = {0, period, (periods - 1) * period};
	uint8_t *source = map_mirrored(periods);
	uint8_t *sink = map_mirrored(periods);

	for (uint32_t i = 0; i < COUNT_OF(places); i++)
		pattern_fill(source + places[i], period, i + 1);
	POST(&client, SEND, TO_SERVER, PART(source, periods * period), .context = CONTEXT(1));
	ck_assert_uint_eq(await_unexpected(&server, OP(RECV, ANY_TAG)).length, periods * period);
	POST(&server, RECV, PART(sink, periods * period), .context = CONTEXT(2));

	/* A loaded machine may need more than the usual patience. */
	cci_event_t *event = NULL;

	EXPECT_OK(cci_wait_event(server.endpoint, &event, NULL));
	struct outcome match = outcome_of(event);

	EXPECT_OK(match.status);
	ck_assert(match.type == CCI_EVENT_MATCH && match.details.stored == periods * period);
	for (uint32_t i = 0; i < COUNT_OF(places); i++)
		ck_assert(pattern_holds(sink + places[i], period, i + 1));
	EXPECT_NEXT(&client, SEND, 1, CCI_SUCCESS);
}
END_TEST

void add_huge_tests(Suite *suite)
{
	tcase_add_test(posted_topic(suite, "huge", setup_pair), message_above_4_gib_arrives_whole);
}
