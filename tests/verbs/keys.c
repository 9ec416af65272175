/* The keys that size the queues. */
#include "verbs.h"

/* Each meets an endpoint with the defaults. */
static const char *const extremes[] = {
	"segment_size = 256\nreceive_segments = 0\nsend_segments = 0\nsend_queue = 4\n"
	"inline_size = 0\nmax_peers = 1",
	"segment_size = 128 KiB\nreceive_segments = 8\nsend_segments = 8\nsend_queue = 1024\n"
	"inline_size = 1 KiB",
};

START_TEST(ends_with_different_queues_lose_nothing_either_way)
{
	cci_device_t *const *devices = NULL;

	config_add("plain", &device, "priority = 60");
	config_add("extreme", &device, extremes[_i]);
	library_init();
	EXPECT_OK(cci_get_devices(&devices));
	client = node_open_at(devices[0], NULL);
	server = node_open_at(devices[1], NULL);
	pair = pair_open(&client, &server, CCI_CONN_ATTR_RO);
	stream_run(&(struct stream){&client, &server, pair.client, .count = scaled(200, 12),
				    .window = 8, .max_length = MAX_MESSAGE_BYTES});
	stream_run(&(struct stream){&server, &client, pair.server, .count = scaled(200, 12),
				    .window = 8, .max_length = MAX_MESSAGE_BYTES});
	struct region remote = region_open(&client, MIB(1) + 1, 1, READ_AND_WRITE);

	expect_exact_rma(&server, pair.server, &remote);
	EXPECT_OK(cci_finalize());
}
END_TEST

START_TEST(value_out_of_range_is_named)
{
	uint32_t caps = 0;

	config_add("test", &device, "segment_size = 255");
	EXPECT_STATUS(cci_init(CCI_ABI_VERSION, 0, &caps), CCI_EINVAL);
	expect_last_error("segment_size = 255 is out of range");
}
END_TEST

START_TEST(queues_too_large_for_the_device_are_refused_with_the_way_out)
{
	cci_endpoint_t *endpoint = NULL;

	library_start(&device, "max_peers = 65536");
	usage_mark();
	EXPECT_STATUS(cci_create_endpoint(NULL, 0, &endpoint, NULL), CCI_EINVAL);
	expect_last_error("lower max_peers");
	expect_nothing_left_open();
	EXPECT_OK(cci_finalize());
}
END_TEST

void add_key_tests(Suite *suite)
{
	TCase *topic = runner_add_topic(suite, "keys", NULL, NULL);

	tcase_add_loop_test(topic, ends_with_different_queues_lose_nothing_either_way, 0,
			    COUNT_OF(extremes));
	tcase_add_test(topic, value_out_of_range_is_named);
	/* A real device may be large enough. */
	if (guest_device())
		/* Soft-iWARP has room for all that the keys allow, and a real device may have. */
		if (guest_device() && strstr(guest_device(), "rxe"))
			tcase_add_test(
				topic,
				queues_too_large_for_the_device_are_refused_with_the_way_out);
}
