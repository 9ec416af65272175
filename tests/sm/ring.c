/* The ring by itself, with both ends in one thread. */
#include "sm/ring.h"

#undef KIB
#undef MIB
#include "suite.h"

enum {
	STEPS = 30000,
	FIRST_EXTENT = RING_FIRST_BYTES - RING_CONTROL_BYTES
};

static struct ring ring;
static struct ring_writer writer = {&ring, .extent = FIRST_EXTENT};
static struct ring_reader reader = {.ring = &ring};

/* Every line of it will look like a header in the next lap. */
static void fill(uint8_t *bytes, uint32_t length, uint32_t position)
{
	uint32_t decoy = ring_stamp(ring_next_lap(position)) | 8;

	pattern_fill(bytes, length, position);
	for (uint32_t at = RING_LINE_BYTES; at <= length; at += RING_LINE_BYTES)
		memcpy(bytes + at - RING_HEADER_BYTES, &decoy, sizeof(decoy));
}

static bool write_chunk(uint32_t wanted)
{
	if (!ring_room(&writer))
		REQUIRE(ring_refresh(&writer), "an honest reader was disbelieved");

	uint32_t length = min_u32(wanted, ring_room(&writer));

	if (length) {
		fill(ring_payload(&ring, writer.position), length, writer.position);
		ring_commit(&writer, length);
	}
	return length;
}

static bool read_chunk(void)
{
	static uint8_t expected[RING_LONGEST_CHUNK];
	uint32_t position = reader.position;
	uint32_t header = 0;
	bool is_there = ring_peek(&reader, &header);

	REQUIRE(is_there == (position != writer.position), "wrong news at %#x", position);
	if (!is_there)
		return false;

	uint32_t length = ring_take(&reader, header);

	fill(expected, length, position);
	REQUIRE(length && memcmp(ring_payload(&ring, position), expected, length) == 0,
		"wrong bytes at %#x", position);
	(void)ring_publish(&reader);
	return true;
}

START_TEST(chunks_arrive_once_and_whole_whatever_the_old_data_looks_like)
{
	uint64_t seed = (uint64_t)_i;

	/* The lap numbers run out on the way. */
	writer.position = reader.position = reader.published = -3 * RING_LAP;
	ring.consumed = reader.published;
	for (int step = 0; step < STEPS; step++) {
		uint32_t bytes = 2 * (writer.extent + RING_CONTROL_BYTES);
		uint32_t most = draw(&seed, 50) ? 300 : 2 * RING_LONGEST_CHUNK;

		if (!draw(&seed, STEPS / 10) && bytes <= RING_BYTES)
			writer.extent = bytes - RING_CONTROL_BYTES;
		if (draw(&seed, 100) >= 40 + 4 * (uint32_t)_i)
			(void)read_chunk();
		else if (!write_chunk(1 + draw(&seed, most)))
			REQUIRE(read_chunk(), "an empty ring has no room");
	}
	ck_assert_uint_lt(writer.position, -3 * RING_LAP);
}
END_TEST

START_TEST(no_header_leads_the_reader_out_of_the_ring)
{
	uint64_t seed = 1;
	uint32_t taken = 0;

	for (int step = 0; step < STEPS; step++) {
		uint32_t offset = RING_DATA_BYTES - RING_LINE_BYTES * (1 + draw(&seed, 8));
		uint32_t header = draw(&seed, 2) * RING_ENDS_LAP |
				  draw(&seed, step % 2 ? 600 : RING_ENDS_LAP);

		reader.position = offset;

		uint32_t length = ring_take(&reader, header);

		taken += length != 0;
		REQUIRE(offset + RING_HEADER_BYTES + length <= RING_DATA_BYTES &&
				(reader.position & RING_OFFSET_MASK) < RING_DATA_BYTES,
			"header %#x at %u", header, offset);
	}
	ck_assert_uint_gt(taken, 0);
}
END_TEST

START_TEST(no_claim_of_the_reader_leads_the_writer_out_of_the_ring)
{
	const uint32_t lies[] = {RING_LAP + 1024, 2 * RING_LAP, FIRST_EXTENT, 1000, -RING_LAP, 0};

	writer.position = RING_LAP + 512;
	for (size_t i = 0; i < COUNT_OF(lies); i++) {
		ring.consumed = lies[i];
		REQUIRE(!ring_refresh(&writer), "%#x was believed", lies[i]);
		ck_assert_uint_eq(ring_room(&writer), 0);
	}
}
END_TEST

void add_ring_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "ring", NULL, NULL);

	tcase_add_loop_test(topic, chunks_arrive_once_and_whole_whatever_the_old_data_looks_like, 0,
			    6);
	tcase_add_test(topic, no_header_leads_the_reader_out_of_the_ring);
	tcase_add_test(topic, no_claim_of_the_reader_leads_the_writer_out_of_the_ring);
}
