/* One stream of TLS 1.3 over kernel TCP, with the cipher of a keyed device. */
#include <err.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"
#include "report.h"

#define CIPHER_SUITE "TLS_AES_128_GCM_SHA256"
#define KEY_BYTES 32
/* Without this, OpenSSL makes two system calls for each record that it reads. */
#define READ_AHEAD_BYTES (256U << 10)

static void require(bool is_done, const char *action)
{
	if (is_done)
		return;
	ERR_print_errors_fp(stderr);
	errx(EXIT_FAILURE, "cannot %s", action);
}

/* The data is a known pattern, so the key need be no secret. */
static unsigned server_key(SSL *tls, const char *identity, unsigned char *key, unsigned room)
{
	(void)tls;
	(void)identity;
	require(room >= KEY_BYTES, "give the key");
	memset(key, 1, KEY_BYTES);
	return KEY_BYTES;
}

static unsigned client_key(SSL *tls, const char *hint, char *identity, unsigned identity_room,
			   unsigned char *key, unsigned room)
{
	(void)hint;
	snprintf(identity, identity_room, "bench");
	return server_key(tls, identity, key, room);
}

static SSL *secure(int fd, int (*shake_hands)(SSL *tls), enum style style)
{
	SSL_CTX *context = SSL_CTX_new(TLS_method());

	require(context && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
			SSL_CTX_set_ciphersuites(context, CIPHER_SUITE) &&
			SSL_CTX_set_num_tickets(context, 0),
		"set up TLS");
	SSL_CTX_set_psk_client_callback(context, client_key);
	SSL_CTX_set_psk_server_callback(context, server_key);
	SSL_CTX_set_read_ahead(context, 1);
	SSL_CTX_set_default_read_buffer_len(context, READ_AHEAD_BYTES);

	SSL *tls = SSL_new(context);

	SSL_CTX_free(context);
	require(tls && SSL_set_fd(tls, fd) && shake_hands(tls) == 1, "shake hands");
	require(strcmp(SSL_get_cipher_name(tls), CIPHER_SUITE) == 0, "agree on " CIPHER_SUITE);
	if (style == POLLED)
		peer_require(fcntl(fd, F_SETFL, O_NONBLOCK), "stop blocking");
	return tls;
}

static void send_all(SSL *tls, const void *bytes, size_t length)
{
	size_t sent = 0;

	while (!SSL_write_ex(tls, bytes, length, &sent))
		require(SSL_get_error(tls, 0) == SSL_ERROR_WANT_WRITE, "send");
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
			require(SSL_get_error(tls, 0) == SSL_ERROR_WANT_READ, "receive");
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
	require(SSL_shutdown(tls) >= 0, "end the stream");
	require(receive_all(tls, &confirmed, sizeof(confirmed)), "get the count");
	peer_check_count(confirmed, job->meter.ended);
	peer_report(job);
	SSL_free(tls);
}

const struct mode peer_modes[] = {
	{"blocking", TEST_WRITE, BLOCKING, sink, source},
	{"polled", TEST_WRITE, POLLED, sink, source},
	{0},
};
