#include "tls_session.h"

#include <err.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

#define CIPHER_SUITE "TLS_AES_128_GCM_SHA256"
#define KEY_BYTES 32
/* Without this, OpenSSL makes two system calls for each record that it reads. */
#define READ_AHEAD_BYTES (256U << 10)

void tls_require(bool is_done, const char *action)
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
	tls_require(room >= KEY_BYTES, "give the key");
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

SSL *tls_secure(int fd, int (*shake_hands)(SSL *tls))
{
	SSL_CTX *context = SSL_CTX_new(TLS_method());

	tls_require(context && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
			    SSL_CTX_set_ciphersuites(context, CIPHER_SUITE) &&
			    SSL_CTX_set_num_tickets(context, 0),
		    "set up TLS");
	SSL_CTX_set_psk_client_callback(context, client_key);
	SSL_CTX_set_psk_server_callback(context, server_key);
	SSL_CTX_set_read_ahead(context, 1);
	SSL_CTX_set_default_read_buffer_len(context, READ_AHEAD_BYTES);

	SSL *tls = SSL_new(context);

	SSL_CTX_free(context);
	tls_require(tls && SSL_set_fd(tls, fd) && shake_hands(tls) == 1, "shake hands");
	tls_require(strcmp(SSL_get_cipher_name(tls), CIPHER_SUITE) == 0, "agree on " CIPHER_SUITE);
	return tls;
}
