/* One stream of TLS 1.3 over kernel TCP. */
#include <fcntl.h>

#include "peer.h"
#include "report.h"
#include "tls_session.h"

static SSL *secure(int fd, int (*shake_hands)(SSL *tls), enum style style)
{
	SSL *tls = tls_secure(fd, shake_hands);

	if (style == POLLED)
		peer_require(fcntl(fd, F_SETFL, O_NONBLOCK), "stop blocking");
	return tls;
}

static void send_all(SSL *tls, const void *bytes, size_t length)
{
	size_t sent = 0;

	while (!SSL_write_ex(tls, bytes, length, &sent))
		tls_require(SSL_get_error(tls, 0) == SSL_ERROR_WANT_WRITE, "send");
}

/* Returns false once the peer has closed. */
static bool receive_all(SSL *tls, void *bytes, size_t length)
{
	for (size_t done = 0, part = 0; done < length;) {
		if (SSL_read_ex(tls, (uint8_t *)bytes + done, length - done, &part))
			done += part;
		else if (SSL_get_error(tls, 0) == SSL_ERROR_ZERO_RETURN)
			return false;
		else
			tls_require(SSL_get_error(tls, 0) == SSL_ERROR_WANT_READ, "receive");
	}
	return true;
}

static void sink(struct job *job)
{
	const size_t size = job->pattern.block_size;
	uint8_t *slots = allocate_resident(BULK_SLOTS * size);
	SSL *tls = secure(peer_accept(peer_listen(job)), SSL_accept, job->style);
	uint64_t index = 0;

	for (; receive_all(tls, slots + slot_offset(index, size), size); index++)
		peer_check(&job->pattern, index, slots + slot_offset(index, size), size);
	send_all(tls, &index, sizeof(index));
	SSL_free(tls);
	free(slots);
}

static void source(struct job *job)
{
	SSL *tls = secure(peer_connect(job), SSL_connect, job->style);
	uint64_t confirmed = 0;

	peer_start(job);
	while (meter_begin(&job->meter)) {
		send_all(tls, pattern_block(&job->pattern, job->meter.ended),
			 job->pattern.block_size);
		meter_end(&job->meter);
	}
	peer_require(fcntl(SSL_get_fd(tls), F_SETFL, 0), "block again");
	tls_require(SSL_shutdown(tls) >= 0, "end the stream");
	tls_require(receive_all(tls, &confirmed, sizeof(confirmed)), "get the count");
	peer_check_count(confirmed, job->meter.ended);
	peer_report(job);
	SSL_free(tls);
}

const struct mode peer_modes[] = {
	{"blocking", TEST_WRITE, BLOCKING, sink, source},
	{"polled", TEST_WRITE, POLLED, sink, source},
	{0},
};
