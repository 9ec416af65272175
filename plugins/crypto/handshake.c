/* TLS 1.3 with a pre-shared key and X25519, used only to agree on a secret for each direction. */
#include "crypto/crypto.h"

#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

static SSL_SESSION *session_for(SSL *tls, const struct key *key)
{
	static const unsigned char aes_128_gcm_sha256[] = {0x13, 0x01};
	const SSL_CIPHER *cipher = SSL_CIPHER_find(tls, aes_128_gcm_sha256);
	SSL_SESSION *session = SSL_SESSION_new();

	if (session && cipher && SSL_SESSION_set1_master_key(session, key->for_tls, SECRET_BYTES) &&
	    SSL_SESSION_set_cipher(session, cipher) &&
	    SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION))
		return session;
	SSL_SESSION_free(session);
	return NULL;
}

static int offer_first_key(SSL *tls, const EVP_MD *digest, const unsigned char **identity,
			   size_t *length, SSL_SESSION **session)
{
	const struct cci_ctp_keyring *keyring = SSL_get_app_data(tls);

	(void)digest;
	*identity = keyring->keys[0].identity;
	*length = IDENTITY_BYTES;
	*session = session_for(tls, &keyring->keys[0]);
	return *session != NULL;
}

static int find_key(SSL *tls, const unsigned char *identity, size_t length, SSL_SESSION **session)
{
	const struct cci_ctp_keyring *keyring = SSL_get_app_data(tls);

	*session = NULL;
	for (uint32_t i = 0; length == IDENTITY_BYTES && i < keyring->count && !*session; i++)
		if (memcmp(identity, keyring->keys[i].identity, length) == 0)
			*session = session_for(tls, &keyring->keys[i]);
	return *session != NULL;
}

/* With no certificate to show and none that it trusts, a side can only succeed by the key. */
SSL_CTX *handshake_new_context(void)
{
	SSL_CTX *context = SSL_CTX_new(TLS_method());

	if (!context)
		return NULL;
	SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT | SSL_OP_ALLOW_NO_DHE_KEX);
	SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	SSL_CTX_set_psk_use_session_callback(context, offer_first_key);
	SSL_CTX_set_psk_find_session_callback(context, find_key);
	if (SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
	    SSL_CTX_set_max_proto_version(context, TLS1_3_VERSION) &&
	    SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") &&
	    SSL_CTX_set1_groups_list(context, "X25519") && SSL_CTX_set_num_tickets(context, 0))
		return context;
	SSL_CTX_free(context);
	return NULL;
}

void session_end(struct cci_ctp_session *session)
{
	if (!session)
		return;
	SSL_free(session->handshake);
	sealing_end(session);
	OPENSSL_cleanse(session, sizeof(*session));
	free(session);
}

struct cci_ctp_session *session_start(struct cci_ctp_keyring *keyring, bool is_client,
				      bool is_ordered, uint64_t now_ns)
{
	struct cci_ctp_session *session = calloc(1, sizeof(*session));
	SSL *tls = SSL_new(keyring->tls);
	BIO *input = BIO_new(BIO_s_mem());
	BIO *output = BIO_new(BIO_s_mem());

	if (!session || !tls || !input || !output || !SSL_set_app_data(tls, keyring)) {
		BIO_free(input);
		BIO_free(output);
		SSL_free(tls);
		free(session);
		ERR_clear_error();
		return NULL;
	}
	keyring_refresh(keyring, now_ns);
	SSL_set_bio(tls, input, output);
	SSL_set_verify(tls, is_client ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, NULL);
	(is_client ? SSL_set_connect_state : SSL_set_accept_state)(tls);
	*session = (struct cci_ctp_session){keyring, tls, is_client, .is_ordered = is_ordered};
	return session;
}

static bool export_secret(SSL *tls, bool is_clients, uint8_t secret[SECRET_BYTES])
{
	const char *label = is_clients ? "EXPORTER-cci 1 client" : "EXPORTER-cci 1 server";

	return SSL_export_keying_material(tls, secret, SECRET_BYTES, label, strlen(label), NULL, 0,
					  0) == 1;
}

/* "Reused" is how OpenSSL says that the pre-shared key was what authenticated the peer. */
static enum cci_ctp_step finish(struct cci_ctp_session *session)
{
	SSL *tls = session->handshake;

	if (!SSL_session_reused(tls) ||
	    !export_secret(tls, session->is_client, session->sending_secret) ||
	    !export_secret(tls, !session->is_client, session->receiving_secret) ||
	    !sealing_start(session))
		return CCI_CTP_STEP_FAILED;
	SSL_free(tls);
	session->handshake = NULL;
	return CCI_CTP_STEP_DONE;
}

static enum cci_ctp_step step(struct cci_ctp_session *session, const uint8_t *flight, size_t length,
			      uint8_t *answer, uint16_t *answer_length)
{
	SSL *tls = session->handshake;

	if (!tls || length > CCI_CTP_MAX_FLIGHT ||
	    (length && BIO_write(SSL_get_rbio(tls), flight, (int)length) != (int)length))
		return CCI_CTP_STEP_FAILED;

	int result = SSL_do_handshake(tls);
	size_t pending = BIO_ctrl_pending(SSL_get_wbio(tls));

	/* Flights come whole, so one that neither ends the handshake nor gets an answer is wrong.
	 */
	if (pending > CCI_CTP_MAX_FLIGHT ||
	    (result != 1 && (!pending || SSL_get_error(tls, result) != SSL_ERROR_WANT_READ)) ||
	    (pending && BIO_read(SSL_get_wbio(tls), answer, (int)pending) != (int)pending))
		return CCI_CTP_STEP_FAILED;
	*answer_length = (uint16_t)pending;
	return result == 1 ? finish(session) : CCI_CTP_STEP_GOING;
}

enum cci_ctp_step session_advance(struct cci_ctp_session *session, const uint8_t *flight,
				  size_t length, uint8_t answer[CCI_CTP_MAX_FLIGHT],
				  uint16_t *answer_length)
{
	/* The thread's queue of errors decides SSL_get_error, and may be the program's. */
	ERR_clear_error();

	enum cci_ctp_step result = step(session, flight, length, answer, answer_length);

	ERR_clear_error();
	return result;
}
