#include "table.h"

#include "output/seconds.h"
#include "output/text_writer.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>

/* What fits in 80 columns comes first. */
#define ROW_FORMAT "  %-*s %-5s %6s %6s %8s %6s %6s %5s %5s %7s %7s %5s %-4s %s"

enum {
	ENDPOINT_LINES = 2,
	LEAST_PEER_COLUMNS = 21,
	LINE_BYTES = 512,
	AMOUNT_BYTES = 24
};

struct pen {
	const struct view *view;
	size_t line; /* the next one's number */
	int peer_columns;
};

static size_t lines_of(const struct seen_endpoint *endpoint, const struct view *view)
{
	if (endpoint->condition != CONDITION_RUNNING)
		return 1;
	return ENDPOINT_LINES + (view->hides_connections ? 0 : endpoint->count);
}

size_t table_line_count(const struct snapshot *snapshot, const struct view *view)
{
	size_t count = 0;

	for (size_t i = 0; i < snapshot->count; i++)
		count += lines_of(&snapshot->endpoints[i], view);
	return count;
}

static bool any_is_in_view(const struct pen *pen, size_t count)
{
	const struct view *view = pen->view;

	return pen->line + count > view->first_line &&
	       pen->line < saturating_add(view->first_line, view->line_count);
}

static void put_line(const struct view *view, const char *text)
{
	fputs(view->line_start, stdout);
	put_clipped(text, view->columns);
}

static void add_line(struct pen *pen, const char *text)
{
	if (any_is_in_view(pen, 1))
		put_line(pen->view, text);
	pen->line++;
}

/* In at most five columns, by powers of 1,000. */
static const char *amount(uint64_t number, bool is_known, char text[AMOUNT_BYTES])
{
	double value = (double)number / 1000;
	const char *prefix = "kMGTPE";

	if (!is_known)
		return "-";
	for (; value >= 999.5; prefix++)
		value /= 1000;
	if (number < 100000)
		snprintf(text, AMOUNT_BYTES, "%u", (unsigned)number);
	else
		snprintf(text, AMOUNT_BYTES, "%.*f%c", value < 99.95, value, *prefix);
	return text;
}

static void add_row(struct pen *pen, const char *label, const struct survey_row *row,
		    const struct rates *rates)
{
	const cci_stats_t *stats = &row->stats;
	char texts[9][AMOUNT_BYTES];
	char rtt[DURATION_TEXT_BYTES];
	char line[LINE_BYTES];

	snprintf(line, sizeof(line), ROW_FORMAT, pen->peer_columns, label, row->transport,
		 amount(rates->bytes_sent, rates->are_known, texts[0]),
		 amount(rates->bytes_received, rates->are_known, texts[1]),
		 stats->rtt_ns ? duration_format(stats->rtt_ns, rtt) : "-",
		 amount(stats->window_bytes, stats->window_bytes, texts[2]),
		 amount(stats->packets_resent, true, texts[3]),
		 amount(stats->rnr_sent + stats->rnr_received, true, texts[4]),
		 amount(drops_of(stats), true, texts[5]),
		 amount(rates->packets_sent, rates->are_known, texts[6]),
		 amount(rates->packets_received, rates->are_known, texts[7]),
		 amount(stats->path_mtu, stats->path_mtu, texts[8]),
		 row->id ? attribute_name(row->attribute) : "", row->state);
	add_line(pen, line);
}

static int busiest_first(const void *left, const void *right)
{
	const struct seen_connection *a = *(const struct seen_connection *const *)left;
	const struct seen_connection *b = *(const struct seen_connection *const *)right;
	uint64_t a_bytes = a->rates.bytes_sent + a->rates.bytes_received;
	uint64_t b_bytes = b->rates.bytes_sent + b->rates.bytes_received;

	if (a_bytes != b_bytes)
		return a_bytes > b_bytes ? -1 : 1;
	return (a > b) - (a < b);
}

/* Without memory to sort them, they stay in the order of their ids. */
static void add_connections(struct pen *pen, const struct seen_endpoint *endpoint)
{
	const struct seen_connection **order = calloc(endpoint->count, sizeof(void *));

	for (size_t i = 0; order && i < endpoint->count; i++)
		order[i] = &endpoint->connections[i];
	if (order)
		qsort(order, endpoint->count, sizeof(void *), busiest_first);
	for (size_t i = 0; i < endpoint->count; i++) {
		const struct seen_connection *seen = order ? order[i] : &endpoint->connections[i];
		char text[PEER_TEXT_BYTES];

		if (any_is_in_view(pen, 1))
			add_row(pen, peer_format(&seen->row.peer, text) ? text : "-", &seen->row,
				&seen->rates);
		else
			pen->line++;
	}
	free(order);
}

static void add_endpoint(struct pen *pen, const struct seen_endpoint *endpoint)
{
	const struct survey_heading *heading = &endpoint->heading;
	const bool is_running = endpoint->condition == CONDITION_RUNNING;
	char line[LINE_BYTES];

	snprintf(line, sizeof(line), "%u %s  %s", endpoint->process_id, heading->program,
		 is_running ? heading->uri : condition_name(endpoint->condition));
	add_line(pen, line);
	if (!is_running)
		return;
	snprintf(line, sizeof(line), "total (%zu)", endpoint->count);
	add_row(pen, line, &(struct survey_row){.stats = heading->stats}, &endpoint->rates);
	if (!pen->view->hides_connections && endpoint->count)
		add_connections(pen, endpoint);
}

static int widest_peer(const struct seen_endpoint *endpoint, int widest)
{
	for (size_t i = 0; i < endpoint->count; i++) {
		const struct cci_ctp_peer *peer = &endpoint->connections[i].row.peer;
		char text[PEER_TEXT_BYTES];

		if (peer->address.any.sa_family == AF_INET6 && peer_format(peer, text))
			widest = (int)max_u64((size_t)widest, strlen(text));
	}
	return widest;
}

void table_write(const struct snapshot *snapshot, const struct view *view)
{
	struct pen pen = {.view = view, .peer_columns = LEAST_PEER_COLUMNS};
	size_t connections = 0;
	char line[LINE_BYTES];

	for (size_t i = 0; i < snapshot->count; i++) {
		connections += snapshot->endpoints[i].count;
		pen.peer_columns = widest_peer(&snapshot->endpoints[i], pen.peer_columns);
	}
	snprintf(line, sizeof(line), "%zu endpoint%s, %zu connection%s%s", snapshot->count,
		 snapshot->count == 1 ? "" : "s", connections, connections == 1 ? "" : "s",
		 view->hint);
	put_clipped(line, view->columns);
	snprintf(line, sizeof(line), ROW_FORMAT, pen.peer_columns, "PEER", "VIA", "TX B/s",
		 "RX B/s", "RTT", "WINDOW", "RESENT", "RNR", "DROPS", "TX pk/s", "RX pk/s", "MTU",
		 "KIND", "STATE");
	put_line(view, line);
	for (size_t i = 0; i < snapshot->count; i++) {
		size_t count = lines_of(&snapshot->endpoints[i], view);

		if (any_is_in_view(&pen, count))
			add_endpoint(&pen, &snapshot->endpoints[i]);
		else
			pen.line += count;
	}
}
