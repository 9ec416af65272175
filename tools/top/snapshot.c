#include "snapshot.h"

#include "ask.h"
#include "find.h"
#include "sys/address.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>

static int compare_endpoints(const void *left, const void *right)
{
	const struct seen_endpoint *a = left;
	const struct seen_endpoint *b = right;

	if (a->process_id != b->process_id)
		return a->process_id < b->process_id ? -1 : 1;
	return strverscmp(a->name.address.sun_path + 1, b->name.address.sun_path + 1);
}

static int compare_connections(const void *left, const void *right)
{
	uint64_t a = ((const struct seen_connection *)left)->row.id;
	uint64_t b = ((const struct seen_connection *)right)->row.id;

	return (a > b) - (a < b);
}

/* Connections come and go between pages, so an id can be on two of them. */
static void sort_connections(struct seen_endpoint *endpoint)
{
	struct seen_connection *all = endpoint->connections;
	size_t kept = 0;

	if (endpoint->count)
		qsort(all, endpoint->count, sizeof(*all), compare_connections);
	for (size_t i = 0; i < endpoint->count; i++)
		if (!kept || all[i].row.id != all[kept - 1].row.id)
			all[kept++] = all[i];
	endpoint->count = kept;
}

static bool is_listed(const struct seen_endpoint *endpoint)
{
	return endpoint->condition == CONDITION_RUNNING ||
	       (endpoint->condition != CONDITION_GONE && endpoint->is_surely_ours);
}

bool snapshot_take(struct snapshot *snapshot, uint32_t process_id)
{
	size_t kept = 0;

	*snapshot = (struct snapshot){0};
	if (!find_endpoints(snapshot, process_id) || !ask_endpoints(snapshot)) {
		snapshot_free(snapshot);
		return false;
	}
	for (size_t i = 0; i < snapshot->count; i++) {
		struct seen_endpoint *endpoint = &snapshot->endpoints[i];

		if (endpoint->condition != CONDITION_RUNNING)
			endpoint->count = 0;
		sort_connections(endpoint);
		if (is_listed(endpoint))
			snapshot->endpoints[kept++] = *endpoint;
		else
			free(endpoint->connections);
	}
	snapshot->count = kept;
	if (kept)
		qsort(snapshot->endpoints, kept, sizeof(*snapshot->endpoints), compare_endpoints);
	return true;
}

static uint64_t per_second(uint64_t amount, uint64_t duration_ns)
{
	double rate = (double)amount * (double)SECOND / (double)duration_ns + 0.5;

	return rate < (double)INT64_MAX ? (uint64_t)rate : INT64_MAX;
}

/* Totals that have fallen are those of another connection with the same id. */
static struct rates rates_between(const cci_stats_t *old, uint64_t old_ns, const cci_stats_t *now,
				  uint64_t now_ns)
{
	if (now_ns <= old_ns || now->bytes_sent < old->bytes_sent ||
	    now->bytes_received < old->bytes_received || now->packets_sent < old->packets_sent ||
	    now->packets_received < old->packets_received)
		return (struct rates){0};
	return (struct rates){
		.are_known = true,
		.bytes_sent = per_second(now->bytes_sent - old->bytes_sent, now_ns - old_ns),
		.bytes_received =
			per_second(now->bytes_received - old->bytes_received, now_ns - old_ns),
		.packets_sent = per_second(now->packets_sent - old->packets_sent, now_ns - old_ns),
		.packets_received =
			per_second(now->packets_received - old->packets_received, now_ns - old_ns)};
}

static void add_rates(struct seen_endpoint *endpoint, const struct seen_endpoint *earlier)
{
	endpoint->rates = rates_between(&earlier->heading.stats, earlier->heading.time_ns,
					&endpoint->heading.stats, endpoint->heading.time_ns);
	for (size_t i = 0; i < endpoint->count && earlier->count; i++) {
		struct seen_connection *now = &endpoint->connections[i];
		const struct seen_connection *old =
			bsearch(now, earlier->connections, earlier->count, sizeof(*now),
				compare_connections);

		if (old)
			now->rates = rates_between(&old->row.stats, old->time_ns, &now->row.stats,
						   now->time_ns);
	}
}

void snapshot_add_rates(struct snapshot *snapshot, const struct snapshot *earlier)
{
	for (size_t i = 0; i < snapshot->count && earlier->count; i++) {
		struct seen_endpoint *now = &snapshot->endpoints[i];
		const struct seen_endpoint *old = bsearch(now, earlier->endpoints, earlier->count,
							  sizeof(*now), compare_endpoints);

		if (old && old->condition == CONDITION_RUNNING &&
		    now->condition == CONDITION_RUNNING)
			add_rates(now, old);
	}
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++)
		free(snapshot->endpoints[i].connections);
	free(snapshot->endpoints);
	*snapshot = (struct snapshot){0};
}

const char *condition_name(enum condition condition)
{
	static const char *const names[] = {[CONDITION_SILENT] = "not answering",
					    [CONDITION_RUNNING] = "running",
					    [CONDITION_STOPPED] = "stopped",
					    [CONDITION_OTHER_VERSION] = "other version",
					    [CONDITION_GONE] = "gone"};

	return names[condition];
}

const char *attribute_name(uint32_t attribute)
{
	static const char *const names[] = {[CCI_CONN_ATTR_RO] = "RO",
					    [CCI_CONN_ATTR_RU] = "RU",
					    [CCI_CONN_ATTR_UU] = "UU",
					    [CCI_CONN_ATTR_UU_MC_TX] = "UU_MC_TX",
					    [CCI_CONN_ATTR_UU_MC_RX] = "UU_MC_RX"};

	return attribute <= CCI_CONN_ATTR_UU_MC_RX ? names[attribute] : "?";
}

const char *peer_format(const struct cci_ctp_peer *peer, char text[PEER_TEXT_BYTES])
{
	char host[ADDRESS_TEXT_BYTES];
	union cci_ctp_address plain;

	if (peer->process_id)
		snprintf(text, PEER_TEXT_BYTES, "pid %u", peer->process_id);
	else if (address_from_sockaddr(&peer->address.any, &plain))
		snprintf(text, PEER_TEXT_BYTES,
			 plain.any.sa_family == AF_INET6 ? "[%s]:%u" : "%s:%u",
			 address_format(&plain, host), address_port(&plain));
	else
		return NULL;
	return text;
}

uint64_t drops_of(const cci_stats_t *stats)
{
	return stats->dropped_malformed + stats->dropped_stray + stats->dropped_duplicate +
	       stats->dropped_no_room + stats->dropped_by_host + stats->dropped_forged +
	       stats->dropped_replayed;
}
