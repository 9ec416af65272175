#include "finding.h"

#include "output/json_writer.h"
#include "output/seconds.h"
#include "output/text_writer.h"

#include <stdarg.h>
#include <stdio.h>

static const char *const cause_names[] = {[CAUSE_BAD_URI] = "bad-uri",
					  [CAUSE_LOCAL_FAILURE] = "local-failure",
					  [CAUSE_UNKNOWN_HOST] = "unknown-host",
					  [CAUSE_NO_ROUTE] = "no-route",
					  [CAUSE_NOT_LISTENING] = "not-listening",
					  [CAUSE_NO_ANSWER] = "no-answer",
					  [CAUSE_STALLED] = "stalled",
					  [CAUSE_UDP_BLOCKED] = "udp-blocked",
					  [CAUSE_KEY_MISMATCH] = "key-mismatch",
					  [CAUSE_OTHER_USER] = "other-user",
					  [CAUSE_OTHER_VERSION] = "other-version",
					  [CAUSE_OTHER_PROTOCOL] = "other-protocol",
					  [CAUSE_AT_LIMIT] = "at-limit",
					  [CAUSE_REFUSED] = "refused",
					  [CAUSE_LARGE_PACKETS_LOST] = "large-packets-lost",
					  [CAUSE_CONNECTION_LOST] = "connection-lost"};

bool finding_blame(struct finding *finding, enum cause cause, const char *format, ...)
{
	va_list arguments;

	finding->cause = cause;
	va_start(arguments, format);
	vsnprintf(finding->explanation, sizeof(finding->explanation), format, arguments);
	va_end(arguments);
	return false;
}

static void put_round_trip(const struct finding *finding)
{
	char texts[3][DURATION_TEXT_BYTES];

	put_label("round trip");
	printf("%s, the median of %u from %s to %s\n",
	       duration_format(finding->median_rtt_ns, texts[0]), finding->round_trips,
	       duration_format(finding->least_rtt_ns, texts[1]),
	       duration_format(finding->most_rtt_ns, texts[2]));
}

void finding_write_text(const struct finding *finding)
{
	put_escaped(finding->uri);
	puts(finding->is_reachable ? " is reachable" : " is not reachable");
	if (finding->device[0])
		put_row("from device", finding->device);
	if (finding->transport[0]) {
		put_row("transport", finding->transport);
		put_row("key", finding->is_keyed ? "the same at both ends" : "none");
	}
	if (finding->round_trips)
		put_round_trip(finding);
	if (finding->path_mtu)
		put_count("path MTU", finding->path_mtu,
			  finding->path_mtu_is_settled ? " bytes"
						       : " bytes so far; raise --timeout");
	if (finding->cause != CAUSE_NONE) {
		put_label(finding->is_reachable ? "warning" : "likely cause");
		printf("%s: ", cause_names[finding->cause]);
		put_escaped(finding->explanation);
		putchar('\n');
	}
}

static void put_known(struct json *json, const char *key, const char *text)
{
	json_string(json, key, text[0] ? text : NULL);
}

void finding_write_json(const struct finding *finding)
{
	struct json json = {0};

	json_open(&json, NULL, '{');
	json_string(&json, "uri", finding->uri);
	json_boolean(&json, "reachable", finding->is_reachable);
	json_string(&json, "cause", cause_names[finding->cause]);
	put_known(&json, "explanation", finding->explanation);
	put_known(&json, "device", finding->device);
	json_boolean(&json, "keyed", finding->is_keyed);
	put_known(&json, "transport", finding->transport);
	json_number(&json, "round_trips", finding->round_trips);
	json_optional(&json, "rtt_ns", finding->median_rtt_ns, 0);
	json_optional(&json, "min_rtt_ns", finding->least_rtt_ns, 0);
	json_optional(&json, "max_rtt_ns", finding->most_rtt_ns, 0);
	json_optional(&json, "path_mtu", finding->path_mtu, 0);
	json_boolean(&json, "path_mtu_settled", finding->path_mtu_is_settled);
	json_close(&json, '}');
	putchar('\n');
}
