/* cci_crypto.so, the only object that links OpenSSL. Each keyring is under its endpoint's lock. */
#ifndef CRYPTO_CRYPTO_H
#define CRYPTO_CRYPTO_H

#include "crypto/key_reader.h"

#include <cci/ctp.h>
#include <openssl/ssl.h>

enum {
	SECRET_BYTES = 32,
	IDENTITY_BYTES = 16,
	IV_BYTES = 12,
	REPLAY_WORDS = 64
};

/* A key is for one purpose only, so each of these is derived from the file's. */
struct key {
	uint8_t identity[IDENTITY_BYTES]; /* public */
	uint8_t for_tls[SECRET_BYTES];
	uint8_t for_tokens[SECRET_BYTES];
};

struct cci_ctp_keyring {
	const struct cci_ctp_core *core;
	char *path;
	struct key_reader *reader;
	uint64_t reread_ns;
	bool has_complained;
	uint32_t count;
	struct key keys[KEY_FILE_MAX_KEYS];
	SSL_CTX *tls;
	EVP_CIPHER *cipher;
	EVP_KDF *hkdf;
};

/* The key for one direction and one run of numbers. */
struct epoch {
	EVP_CIPHER_CTX *context; /* NULL until it has one */
	uint64_t index;
	uint8_t iv[IV_BYTES];
	bool is_primed; /* the context has this number's nonce, and has not used it */
	uint64_t primed_number;
};

struct cci_ctp_session {
	struct cci_ctp_keyring *keyring;
	SSL *handshake; /* NULL once it is done */
	bool is_client, is_ordered;

	uint8_t sending_secret[SECRET_BYTES];
	uint64_t next_number;
	struct epoch sending;

	uint8_t receiving_secret[SECRET_BYTES];
	uint64_t top; /* one past the highest genuine number */
	uint64_t seen[REPLAY_WORDS];
	struct epoch current, previous, candidate;
};

/* keyring.c */
cci_status_t keyring_open(const struct cci_ctp_core *core, const char *path,
			  struct cci_ctp_keyring **opened);
void keyring_close(struct cci_ctp_keyring *keyring);
/* Reads the file again, at most once a second. A bad or hung file leaves the keys as they are. */
void keyring_refresh(struct cci_ctp_keyring *keyring, uint64_t now_ns);
/* HKDF-Expand with SHA-256. */
bool keyring_derive(const struct cci_ctp_keyring *keyring, const uint8_t secret[SECRET_BYTES],
		    const void *info, size_t info_length, uint8_t *out, size_t length);
bool keyring_token(struct cci_ctp_keyring *keyring, const uint8_t *bytes, size_t length,
		   uint8_t token[CCI_CTP_TOKEN_BYTES]);

/* handshake.c */
SSL_CTX *handshake_new_context(void);
struct cci_ctp_session *session_start(struct cci_ctp_keyring *keyring, bool is_client,
				      bool is_ordered, uint64_t now_ns);
enum cci_ctp_step session_advance(struct cci_ctp_session *session, const uint8_t *flight,
				  size_t length, uint8_t answer[CCI_CTP_MAX_FLIGHT],
				  uint16_t *answer_length);
void session_end(struct cci_ctp_session *session);

/* sealing.c */
bool sealing_start(struct cci_ctp_session *session);
void sealing_end(struct cci_ctp_session *session);
void session_prepare(struct cci_ctp_session *session);
void session_seal(struct cci_ctp_session *session, uint8_t *bytes, size_t clear_length,
		  size_t length);
enum cci_ctp_verdict session_unseal(struct cci_ctp_session *session, const uint8_t *bytes,
				    size_t clear_length, size_t length, uint8_t *plain);

extern __attribute__((visibility("default"))) const struct cci_ctp_crypto cci_crypto_plugin;

#endif
