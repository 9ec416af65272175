#include "report.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

static void end_line(void)
{
	if (putchar('\n') == EOF || fflush(stdout) == EOF)
		err(EXIT_FAILURE, "cannot write the results");
}

static double microseconds(uint64_t duration_ns)
{
	return (double)duration_ns / 1e3;
}

static double percentile_us(const struct meter *meter, double percent)
{
	return microseconds(histogram_percentile_ns(&meter->durations, percent));
}

static double elapsed_s(const struct meter *meter)
{
	return (double)(meter->stop_ns - meter->start_ns) / (double)NS_PER_S;
}

static double operations_per_s(const struct meter *meter)
{
	return (double)meter->ended / elapsed_s(meter);
}

static double bytes_per_s(const struct meter *meter)
{
	return operations_per_s(meter) * meter->workload.size;
}

static uint64_t rnr_total(const cci_stats_t *counters)
{
	return counters->rnr_sent + counters->rnr_received;
}

static uint64_t dropped_total(const cci_stats_t *counters)
{
	return counters->dropped_malformed + counters->dropped_stray + counters->dropped_duplicate +
	       counters->dropped_no_room + counters->dropped_forged + counters->dropped_replayed;
}

static void print_size(uint32_t size)
{
	if (size % (1U << 20) == 0)
		printf("%4" PRIu32 " MiB", size >> 20);
	else if (size % (1U << 10) == 0)
		printf("%4" PRIu32 " KiB", size >> 10);
	else
		printf("%6" PRIu32 " B", size);
}

void report_heading(void)
{
	printf("%-6s %8s %9s %7s %8s %8s %8s | %6s %7s %7s %4s %5s %s", "test", "size", "ops/s",
	       "MB/s", "p50 us", "p99 us", "p99.9 us", "resent", "rtt us", "win KiB", "rnr",
	       "drops", "via");
	end_line();
}

void report_row(const struct meter *meter, const char *transport, const cci_stats_t *counters)
{
	printf("%-6s ", test_name(meter->workload.test));
	print_size(meter->workload.size);
	printf(" %9.0f %7.1f %8.1f %8.1f %8.1f", operations_per_s(meter), bytes_per_s(meter) / 1e6,
	       percentile_us(meter, 50), percentile_us(meter, 99), percentile_us(meter, 99.9));
	printf(" | %6" PRIu64 " %7.1f %7" PRIu64 " %4" PRIu64 " %5" PRIu64,
	       counters->packets_resent, microseconds(counters->rtt_ns),
	       counters->window_bytes >> 10, rnr_total(counters), dropped_total(counters));
	printf(" %s", transport);
	end_line();
}

static void print_json_counters(const cci_stats_t *counters)
{
#define COUNTER(name)                                                                              \
	{                                                                                          \
#name, counters->name                                                              \
	}
	const struct {
		const char *name;
		uint64_t value;
	} members[] = {
		COUNTER(packets_sent),	   COUNTER(packets_received),
		COUNTER(bytes_sent),	   COUNTER(bytes_received),
		COUNTER(packets_resent),   COUNTER(spurious_losses),
		COUNTER(congestion_marks), COUNTER(rnr_sent),
		COUNTER(rnr_received),	   COUNTER(dropped_malformed),
		COUNTER(dropped_stray),	   COUNTER(dropped_duplicate),
		COUNTER(dropped_no_room),  COUNTER(dropped_forged),
		COUNTER(dropped_replayed), COUNTER(rtt_ns),
		COUNTER(window_bytes),	   COUNTER(path_mtu),
	};
#undef COUNTER

	printf(", \"counters\": {");
	for (size_t i = 0; i < sizeof(members) / sizeof(members[0]); i++)
		printf("%s\"%s\": %" PRIu64, i ? ", " : "", members[i].name, members[i].value);
	putchar('}');
}

void report_json(const struct meter *meter, const char *transport, const cci_stats_t *counters)
{
	printf("{\"test\": \"%s\", \"size\": %" PRIu32 ", \"operations\": %" PRIu64,
	       test_name(meter->workload.test), meter->workload.size, meter->ended);
	printf(", \"seconds\": %.6f, \"operations_per_s\": %.1f, \"bytes_per_s\": %.0f",
	       elapsed_s(meter), operations_per_s(meter), bytes_per_s(meter));
	printf(", \"mean_us\": %.3f, \"p50_us\": %.3f, \"p90_us\": %.3f, \"p99_us\": %.3f",
	       microseconds(histogram_mean_ns(&meter->durations)), percentile_us(meter, 50),
	       percentile_us(meter, 90), percentile_us(meter, 99));
	printf(", \"p999_us\": %.3f, \"max_us\": %.3f", percentile_us(meter, 99.9),
	       microseconds(meter->durations.max_ns));
	if (transport)
		printf(", \"transport\": \"%s\"", transport);
	if (counters)
		print_json_counters(counters);
	putchar('}');
	end_line();
}

void report_uri(const char *uri, bool json)
{
	if (json) {
		printf("{\"uri\": \"");
		for (const unsigned char *at = (const unsigned char *)uri; *at; at++)
			if (*at < ' ' || *at == '"' || *at == '\\')
				printf("\\u%04x", *at);
			else
				putchar(*at);
		printf("\"}");
	} else {
		printf("listening at %s", uri);
	}
	end_line();
}
