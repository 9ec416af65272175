/* An endpoint's keys, kept in step with their file. */
#include "crypto/crypto.h"
#include "util/numbers.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/kdf.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

bool keyring_derive(const struct cci_ctp_keyring *keyring, const uint8_t secret[SECRET_BYTES],
		    const void *info, size_t info_length, uint8_t *out, size_t length)
{
	int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
	char digest[] = "SHA256";
	const OSSL_PARAM parameters[] = {
		OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
		OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest, 0),
		OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret, SECRET_BYTES),
		OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, (void *)info, info_length),
		OSSL_PARAM_construct_end()};
	EVP_KDF_CTX *context = EVP_KDF_CTX_new(keyring->hkdf);
	bool is_derived = context && EVP_KDF_derive(context, out, length, parameters) == 1;

	EVP_KDF_CTX_free(context);
	return is_derived;
}

static bool derive_for(const struct cci_ctp_keyring *keyring, const uint8_t *secret,
		       const char *purpose, uint8_t *out, size_t length)
{
	return keyring_derive(keyring, secret, purpose, strlen(purpose), out, length);
}

/* Wipes the reading's keys. A failure leaves the earlier ones, and its cause in the reading. */
static void adopt(struct cci_ctp_keyring *keyring, struct key_reading *reading)
{
	struct key_list *list = &reading->list;
	struct key keys[KEY_FILE_MAX_KEYS] = {0};

	for (uint32_t i = 0; !reading->error && i < list->count; i++) {
		if (derive_for(keyring, list->keys[i], "cci 1 identity", keys[i].identity,
			       IDENTITY_BYTES) &&
		    derive_for(keyring, list->keys[i], "cci 1 tls", keys[i].for_tls,
			       SECRET_BYTES) &&
		    derive_for(keyring, list->keys[i], "cci 1 tokens", keys[i].for_tokens,
			       SECRET_BYTES))
			continue;
		snprintf(reading->problem, sizeof(reading->problem), "out of memory");
		reading->error = ENOMEM;
	}
	if (!reading->error) {
		keyring->count = list->count;
		memcpy(keyring->keys, keys, sizeof(keys));
	}
	OPENSSL_cleanse(list, sizeof(*list));
	OPENSSL_cleanse(keys, sizeof(keys));
}

void keyring_refresh(struct cci_ctp_keyring *keyring, uint64_t now_ns)
{
	struct key_reading reading;

	if (now_ns < keyring->reread_ns || !key_reader_take(keyring->reader, &reading))
		return;
	keyring->reread_ns = now_ns + SECOND;
	adopt(keyring, &reading);
	if (reading.error && !keyring->has_complained)
		keyring->core->log(CCI_CTP_LOG_WARN, "keeping the earlier keys of %.200s: %s",
				   keyring->path, reading.problem);
	keyring->has_complained = reading.error != 0;
}

void keyring_close(struct cci_ctp_keyring *keyring)
{
	SSL_CTX_free(keyring->tls);
	EVP_CIPHER_free(keyring->cipher);
	EVP_KDF_free(keyring->hkdf);
	key_reader_free(keyring->reader);
	free(keyring->path);
	OPENSSL_cleanse(keyring, sizeof(*keyring));
	free(keyring);
}

static cci_status_t fill(struct cci_ctp_keyring *keyring)
{
	static atomic_flag has_exit_handler = ATOMIC_FLAG_INIT;
	const struct cci_ctp_core *core = keyring->core;
	struct key_reading reading;

	/*
	 * The library seals until the end of an exit, so OpenSSL must not clean up. If the program
	 * has started it first, it will all the same, and the library must have finished by then.
	 */
	(void)OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
	if (!atomic_flag_test_and_set(&has_exit_handler))
		(void)OPENSSL_atexit(core->finish_for_exit);
	keyring->tls = handshake_new_context();
	keyring->cipher = EVP_CIPHER_fetch(NULL, "AES-128-GCM", NULL);
	keyring->hkdf = EVP_KDF_fetch(NULL, "HKDF", NULL);
	if (!keyring->tls || !keyring->cipher || !keyring->hkdf) {
		ERR_clear_error();
		return core->fail(CCI_ERROR,
				  "OpenSSL does not give TLS 1.3 with X25519 and AES-128-GCM");
	}

	reading.error = key_file_read(keyring->path, &reading.list, reading.problem);
	adopt(keyring, &reading);

	const int error = reading.error;

	if (!error)
		return CCI_SUCCESS;
	return core->fail(error == ENOMEM || error == EMFILE || error == ENFILE ? CCI_ENOMEM
										: CCI_EINVAL,
			  "cannot use the key file %.200s: %s", keyring->path, reading.problem);
}

cci_status_t keyring_open(const struct cci_ctp_core *core, const char *path,
			  struct cci_ctp_keyring **opened)
{
	struct cci_ctp_keyring *keyring = calloc(1, sizeof(*keyring));

	if (!keyring)
		return core->fail(CCI_ENOMEM, "out of memory for the keys");
	keyring->core = core;
	keyring->path = strdup(path);
	keyring->reader = key_reader_new(core, path);

	cci_status_t status = keyring->path && keyring->reader
				      ? fill(keyring)
				      : core->fail(CCI_ENOMEM, "out of memory for the keys");

	if (status == CCI_SUCCESS)
		*opened = keyring;
	else
		keyring_close(keyring);
	return status;
}

bool keyring_token(struct cci_ctp_keyring *keyring, const uint8_t *bytes, size_t length,
		   uint8_t token[CCI_CTP_TOKEN_BYTES])
{
	return keyring_derive(keyring, keyring->keys[0].for_tokens, bytes, length, token,
			      CCI_CTP_TOKEN_BYTES);
}

const struct cci_ctp_crypto cci_crypto_plugin = {
	.abi_version = CCI_CTP_ABI_VERSION,
	.open = keyring_open,
	.close = keyring_close,
	.start = session_start,
	.advance = session_advance,
	.end = session_end,
	.prepare = session_prepare,
	.seal = session_seal,
	.unseal = session_unseal,
	.token = keyring_token,
};
