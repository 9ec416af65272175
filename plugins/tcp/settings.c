#include "tcp/settings.h"

#include "tcp/sockets.h"

#include <limits.h>

/* The default of bufsize. It suits UDP, but the kernel's tuning can give TCP more. */
#define DEFAULT_BUFSIZE (4 * MIB)

const struct cci_ctp_key settings_keys[KEY_COUNT] = {
	[KEY_SEND_SEGMENT] = {"send_segment_size", CCI_CTP_KEY_SIZE, 64, 16 * MIB, "64 KiB",
			      "The most that is copied together for one write"},
	[KEY_RECEIVE_SEGMENT] = {"receive_segment_size", CCI_CTP_KEY_SIZE, 64, 16 * MIB, "64 KiB",
				 "The most that one read takes to be copied to its place"},
	[KEY_MAX_IOV] = {"max_iov", CCI_CTP_KEY_NUMBER, 2, IOV_MAX, "64",
			 "The most pieces of memory that one write gathers"},
	[KEY_ZERO_COPY] = {"zero_copy_threshold", CCI_CTP_KEY_SIZE, 1, 1024 * MIB, "8 KiB",
			   "From this size, data is written from and read into its own place"},
	[KEY_POLL_BATCH] = {"poll_batch", CCI_CTP_KEY_NUMBER, 1, 1024, "16",
			    "The most sockets that one poll serves"},
	[KEY_CONNECT_RETRIES] = {"connect_retries", CCI_CTP_KEY_NUMBER, 0, INT32_MAX, NULL,
				 "How often a connect that finds nobody tries again; no limit if "
				 "unset"},
	[KEY_NODELAY] = {"nodelay", CCI_CTP_KEY_BOOLEAN, 0, 1, "on",
			 "Send small writes at once; off lets the kernel hold them for an ack"},
};

/* Any size switches the tuning off, so one that the host would cut down is not asked for. */
static int buffer_bytes(const struct cci_ctp_binding *binding, int option, const char *limit)
{
	int wanted = (int)binding->socket_buffer_bytes;

	if (!wanted || wanted == DEFAULT_BUFSIZE)
		return 0;

	int granted = socket_buffer_granted(binding->address.any.sa_family, option, wanted);

	if (granted >= wanted)
		return wanted;
	if (granted)
		core->log(CCI_CTP_LOG_WARN,
			  "bufsize = %d is above %s = %d, so the kernel tunes that TCP buffer; "
			  "raise the limit with sysctl",
			  wanted, limit, granted);
	return 0;
}

struct settings settings_read(const struct cci_ctp_binding *binding)
{
	const struct cci_ctp_value *values = binding->values;
	const struct cci_ctp_value *retries = &values[KEY_CONNECT_RETRIES];

	return (struct settings){
		.send_segment_bytes = (uint32_t)values[KEY_SEND_SEGMENT].number,
		.receive_segment_bytes = (uint32_t)values[KEY_RECEIVE_SEGMENT].number,
		.max_iov = (uint32_t)values[KEY_MAX_IOV].number,
		.zero_copy_bytes = (uint32_t)values[KEY_ZERO_COPY].number,
		.poll_batch = (uint32_t)values[KEY_POLL_BATCH].number,
		.connect_retries = retries->text ? (uint32_t)retries->number : UINT32_MAX,
		.nodelay = values[KEY_NODELAY].number,
		.send_buffer_bytes = buffer_bytes(binding, SO_SNDBUF, "net.core.wmem_max"),
		.receive_buffer_bytes = buffer_bytes(binding, SO_RCVBUF, "net.core.rmem_max"),
		.mtu = binding->mtu,
	};
}
