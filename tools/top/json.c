#include "json.h"

#include "output/json_writer.h"

#include <inttypes.h>
#include <stdio.h>

#define PUT_MEMBER(json, owner, member) json_number(json, #member, (owner)->member)

static void put_totals(struct json *json, const cci_stats_t *stats)
{
	json_open(json, "totals", '{');
	PUT_MEMBER(json, stats, packets_sent);
	PUT_MEMBER(json, stats, packets_received);
	PUT_MEMBER(json, stats, bytes_sent);
	PUT_MEMBER(json, stats, bytes_received);
	PUT_MEMBER(json, stats, packets_resent);
	PUT_MEMBER(json, stats, spurious_losses);
	PUT_MEMBER(json, stats, congestion_marks);
	PUT_MEMBER(json, stats, rnr_sent);
	PUT_MEMBER(json, stats, rnr_received);
	PUT_MEMBER(json, stats, dropped_malformed);
	PUT_MEMBER(json, stats, dropped_stray);
	PUT_MEMBER(json, stats, dropped_duplicate);
	PUT_MEMBER(json, stats, dropped_no_room);
	PUT_MEMBER(json, stats, dropped_by_host);
	PUT_MEMBER(json, stats, dropped_forged);
	PUT_MEMBER(json, stats, dropped_replayed);
	PUT_MEMBER(json, stats, send_errors);
	json_close(json, '}');
}

static void put_rates(struct json *json, const struct rates *rates)
{
	if (!rates->are_known) {
		json_string(json, "per_second", NULL);
		return;
	}
	json_open(json, "per_second", '{');
	PUT_MEMBER(json, rates, packets_sent);
	PUT_MEMBER(json, rates, packets_received);
	PUT_MEMBER(json, rates, bytes_sent);
	PUT_MEMBER(json, rates, bytes_received);
	json_close(json, '}');
}

static void put_connection(struct json *json, const struct seen_connection *connection)
{
	const struct survey_row *row = &connection->row;
	char text[PEER_TEXT_BYTES];

	json_open(json, NULL, '{');
	snprintf(text, sizeof(text), "%#" PRIx64, row->id);
	json_string(json, "id", text);
	json_string(json, "peer", peer_format(&row->peer, text));
	json_string(json, "transport", row->transport);
	json_string(json, "attribute", attribute_name(row->attribute));
	json_string(json, "state", row->state);
	json_optional(json, "rtt_ns", row->stats.rtt_ns, 0);
	json_optional(json, "window_bytes", row->stats.window_bytes, 0);
	json_optional(json, "path_mtu", row->stats.path_mtu, 0);
	put_totals(json, &row->stats);
	put_rates(json, &connection->rates);
	json_close(json, '}');
}

static void put_endpoint(struct json *json, const struct seen_endpoint *endpoint)
{
	json_open(json, NULL, '{');
	json_number(json, "pid", endpoint->process_id);
	json_string(json, "program", endpoint->heading.program);
	json_string(json, "state", condition_name(endpoint->condition));
	if (endpoint->condition == CONDITION_RUNNING) {
		json_string(json, "uri", endpoint->heading.uri);
		json_string(json, "device", endpoint->heading.device);
		json_number(json, "time_ns", endpoint->heading.time_ns);
		put_totals(json, &endpoint->heading.stats);
		put_rates(json, &endpoint->rates);
		json_open(json, "connections", '[');
		for (size_t i = 0; i < endpoint->count; i++)
			put_connection(json, &endpoint->connections[i]);
		json_close(json, ']');
	}
	json_close(json, '}');
}

void json_snapshot(const struct snapshot *snapshot)
{
	struct json json = {0};

	json_open(&json, NULL, '{');
	json_open(&json, "endpoints", '[');
	for (size_t i = 0; i < snapshot->count; i++)
		put_endpoint(&json, &snapshot->endpoints[i]);
	json_close(&json, ']');
	json_close(&json, '}');
	putchar('\n');
}
