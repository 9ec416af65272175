#include "measure.h"

#include "core/ping_request.h"
#include "sys/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	ROUND_TRIPS = 11,
	/* Enough that the acks of the others show the loss of one. */
	PACKETS_IN_A_BURST = 5,
	MAX_BURST_BYTES = 96 << 10,
	MAX_BURST_MESSAGES = 4096,
	/* sock's search takes a step with each burst: three tries at each of up to 17 sizes. */
	BURSTS_OF_A_SEARCH = 3 * 17
};

static const char zeros[64 << 10];

static int compare_durations(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* A send completes when the peer's library has taken the message. */
static int time_round_trips(cci_connection_t *connection, uint64_t deadline_ns,
			    struct finding *finding)
{
	uint64_t durations_ns[ROUND_TRIPS];
	uint32_t count = 0;

	do {
		const uint64_t start_ns = clock_now_ns();
		int status = cci_send(connection, zeros, 1, NULL, CCI_FLAG_BLOCKING);

		if (status != CCI_SUCCESS)
			return status;
		durations_ns[count++] = clock_now_ns() - start_ns;
	} while (count < ROUND_TRIPS && clock_now_ns() < deadline_ns);
	qsort(durations_ns, count, sizeof(*durations_ns), compare_durations);
	finding->round_trips = count;
	finding->least_rtt_ns = durations_ns[0];
	finding->median_rtt_ns = durations_ns[count / 2];
	finding->most_rtt_ns = durations_ns[count - 1];
	return CCI_SUCCESS;
}

static int send_burst(cci_connection_t *connection, uint64_t path_mtu)
{
	const uint64_t bytes = min_u64(PACKETS_IN_A_BURST * path_mtu, MAX_BURST_BYTES);
	const uint32_t length =
		(uint32_t)min_u64(min_u64(bytes, sizeof(zeros)), connection->max_send_size);
	int status = CCI_SUCCESS;

	for (uint64_t left = min_u64(bytes / length, MAX_BURST_MESSAGES);
	     left && status == CCI_SUCCESS; left--)
		status = cci_send(connection, zeros, length, NULL,
				  left > 1 ? CCI_FLAG_SILENT | CCI_FLAG_MORE : CCI_FLAG_BLOCKING);
	return status;
}

static cci_stats_t stats_of(cci_connection_t *connection)
{
	cci_stats_t stats = {0};

	(void)cci_get_connection_stats(connection, &stats, sizeof(stats));
	return stats;
}

/* A transport starts from a guess, and learns better only from packets of that size. */
static int find_path_mtu(cci_connection_t *connection, uint64_t deadline_ns,
			 struct finding *finding)
{
	cci_stats_t stats = stats_of(connection);
	const uint64_t guess = stats.path_mtu;
	uint32_t steady_bursts = 0;

	if (!guess)
		return CCI_SUCCESS;
	do {
		const cci_stats_t before = stats;
		int status = send_burst(connection, before.path_mtu);

		if (status != CCI_SUCCESS)
			return status;
		stats = stats_of(connection);
		steady_bursts = stats.path_mtu == before.path_mtu ? steady_bursts + 1 : 0;
		finding->path_mtu_is_settled =
			steady_bursts > BURSTS_OF_A_SEARCH ||
			(stats.path_mtu == guess && stats.packets_resent == before.packets_resent);
	} while (!finding->path_mtu_is_settled && clock_now_ns() < deadline_ns);
	finding->path_mtu = stats.path_mtu;
	return CCI_SUCCESS;
}

bool measure(cci_connection_t *connection, uint64_t timeout_ns, struct finding *finding)
{
	/* A last send may start at the deadline, and must end before the peer hangs up. */
	const uint64_t allowed_ns = min_u64(timeout_ns, PING_LIFE_NS / 3);
	const uint64_t deadline_ns = clock_now_ns() + allowed_ns;

	(void)cci_set_opt(connection, CCI_OPT_CONN_SEND_TIMEOUT,
			  &(uint32_t){(uint32_t)(allowed_ns / MICROSECOND)});

	int status = time_round_trips(connection, deadline_ns, finding);

	if (status == CCI_SUCCESS) {
		const uint64_t guess = stats_of(connection).path_mtu;

		status = find_path_mtu(connection, deadline_ns, finding);
		if (status == CCI_ETIMEDOUT)
			return finding_blame(finding, CAUSE_LARGE_PACKETS_LOST,
					     "small packets arrive, but not those of %" PRIu64
					     " bytes; lower the interface's MTU, or let ICMP pass",
					     guess);
	}
	return status == CCI_SUCCESS ||
	       finding_blame(finding, CAUSE_CONNECTION_LOST,
			     "the peer answered, but then the connection failed with %s",
			     cci_strerror(NULL, (cci_status_t)status));
}
