#include "session.h"

#include <openssl/hmac.h>
#include <openssl/ssl.h>

enum {
	SECRET_BYTES = 32,
	IDENTITY_BYTES = 16,
	KEY_BYTES = 16,
	NONCE_BYTES = 12,
	NUMBER_BYTES = 8,
	TAG_BYTES = 16,
	RUN_BITS = 22
};

struct secret {
	uint8_t bytes[SECRET_BYTES];
};

static SSL *tls;
static struct secret identity;
static struct secret psk;
static struct secret own_secret;
static struct secret library_secret;
static uint64_t own_number;
static uint64_t library_number;

#define EXPECT_OPENSSL(call) REQUIRE((call) > 0, "%s failed", #call)

/* HKDF-Expand. Nothing here needs more than its first block. */
static struct secret expand(const uint8_t *key, struct bytes info)
{
	struct secret block;

	bytes_append_number(&info, 1, 1);
	REQUIRE(HMAC(EVP_sha256(), key, SECRET_BYTES, info.at, info.length, block.bytes, NULL),
		"HMAC failed");
	return block;
}

static int offer_key(SSL *client, const EVP_MD *digest, const unsigned char **name, size_t *length,
		     SSL_SESSION **session)
{
	(void)digest;
	*name = identity.bytes;
	*length = IDENTITY_BYTES;
	*session = SSL_SESSION_new();
	return *session && SSL_SESSION_set1_master_key(*session, psk.bytes, SECRET_BYTES) &&
	       SSL_SESSION_set_cipher(*session, SSL_CIPHER_find(client, (uint8_t[]){0x13, 0x01})) &&
	       SSL_SESSION_set_protocol_version(*session, TLS1_3_VERSION);
}

static void remember_flight(void)
{
	uint8_t flight[MAX_BYTES];
	int length = BIO_read(SSL_get_wbio(tls), flight, sizeof(flight));

	REQUIRE(length > 0, "TLS has nothing to send");
	recording_remember("flight", flight, (size_t)length);
	recording_remember("length", (uint8_t[]){(uint8_t)(length >> 8), (uint8_t)length}, 2);
}

void session_start(const char *key)
{
	uint8_t *secret = OPENSSL_hexstr2buf(key, NULL);
	SSL_CTX *context = SSL_CTX_new(TLS_client_method());

	REQUIRE(secret && context, "cannot start TLS");
	identity = expand(secret, recording_make("identity-info"));
	psk = expand(secret, recording_make("psk-info"));
	OPENSSL_free(secret);
	SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
	SSL_CTX_set_psk_use_session_callback(context, offer_key);
	EXPECT_OPENSSL(SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION));
	EXPECT_OPENSSL(SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256"));
	EXPECT_OPENSSL(SSL_CTX_set1_groups_list(context, "X25519"));
	tls = SSL_new(context);
	SSL_CTX_free(context);
	REQUIRE(tls, "cannot start TLS");
	SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
	(void)SSL_connect(tls);
	remember_flight();
}

static struct secret export_secret(const char *entry)
{
	struct bytes label = recording_make(entry);
	struct secret secret;

	EXPECT_OPENSSL(SSL_export_keying_material(
		tls, secret.bytes, SECRET_BYTES, (const char *)label.at, label.length, NULL, 0, 0));
	return secret;
}

/* In place. The caller finishes and frees the context. */
static EVP_CIPHER_CTX *run_cipher(const struct secret *secret, uint64_t number, bool encrypts,
				  struct bytes *bytes, size_t clear_length)
{
	struct bytes info = recording_make("epoch-info");
	EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
	uint8_t *hidden = bytes->at + clear_length;
	int count = 0;

	bytes_append_number(&info, number >> RUN_BITS, NUMBER_BYTES);
	struct secret material = expand(secret->bytes, info);

	for (size_t i = 0; i < NUMBER_BYTES; i++)
		material.bytes[KEY_BYTES + NONCE_BYTES - 1 - i] ^= (uint8_t)(number >> 8 * i);
	EXPECT_OPENSSL(EVP_CipherInit(cipher, EVP_aes_128_gcm(), material.bytes,
				      material.bytes + KEY_BYTES, encrypts));
	EXPECT_OPENSSL(EVP_CipherUpdate(cipher, NULL, &count, bytes->at, (int)clear_length));
	EXPECT_OPENSSL(EVP_CipherUpdate(cipher, hidden, &count, hidden,
					(int)(bytes->length - clear_length)));
	return cipher;
}

static void seal(struct bytes *bytes, size_t clear_length)
{
	EVP_CIPHER_CTX *cipher = run_cipher(&own_secret, own_number, true, bytes, clear_length);
	uint8_t tag[TAG_BYTES];

	EXPECT_OPENSSL(EVP_CipherFinal_ex(cipher, tag, &(int){0}));
	EXPECT_OPENSSL(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag));
	EVP_CIPHER_CTX_free(cipher);
	bytes_append_number(bytes, own_number++, NUMBER_BYTES);
	bytes_append(bytes, tag, TAG_BYTES);
}

/* Loopback loses and reorders nothing, so the numbers come in turn. */
static void unseal(struct bytes *bytes, size_t clear_length)
{
	REQUIRE(bytes->length > clear_length + SEAL_BYTES, "there is no room for a seal");
	bytes->length -= SEAL_BYTES;
	uint8_t *tag = bytes->at + bytes->length + NUMBER_BYTES;

	REQUIRE(number_at(tag - NUMBER_BYTES, NUMBER_BYTES) == library_number,
		"a seal has the wrong number");
	EVP_CIPHER_CTX *cipher =
		run_cipher(&library_secret, library_number++, false, bytes, clear_length);

	EXPECT_OPENSSL(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, tag));
	REQUIRE(EVP_CipherFinal_ex(cipher, tag, &(int){0}) == 1, "a seal does not hold");
	EVP_CIPHER_CTX_free(cipher);
}

const struct sealer *session_finish(void)
{
	static const struct sealer sealer = {seal, unseal};
	const struct bytes *answer = recording_recall("answer");
	struct bytes first = recording_make("first-number");

	EXPECT_OPENSSL(BIO_write(SSL_get_rbio(tls), answer->at, (int)answer->length));
	EXPECT_OPENSSL(SSL_connect(tls));
	EXPECT_OPENSSL(SSL_session_reused(tls));
	remember_flight();
	own_secret = export_secret("client-label");
	library_secret = export_secret("server-label");
	own_number = library_number = number_at(first.at, first.length);
	SSL_free(tls);
	return &sealer;
}

void session_skip_to_next_run(void)
{
	own_number = ((own_number >> RUN_BITS) + 1) << RUN_BITS;
}
