/* AES-128-GCM with numbered nonces, a new key for each run of numbers, and a replay window. */
#include "crypto/crypto.h"
#include "util/bytes.h"
#include "util/numbers.h"

#include <limits.h>
#include <openssl/core_names.h>

/* Half of what RFC 9001 allows one key. */
#define EPOCH_SHIFT 22
/* Just below the first change of key, so that no connection leaves that untried for long. */
#define FIRST_NUMBER ((UINT64_C(1) << EPOCH_SHIFT) - 1000)

enum {
	CIPHER_KEY_BYTES = 16,
	TAG_BYTES = 16,
	NUMBER_BYTES = CCI_CTP_SEAL_BYTES - TAG_BYTES,
	WORD_BITS = 64
};

/* EVP_CIPHER_CTX_ctrl would build the same for each datagram, and take longer. */
#define TAG_AT(bytes)                                                                              \
	((OSSL_PARAM[]){OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, bytes, TAG_BYTES),     \
			OSSL_PARAM_END})

static void epoch_clear(struct epoch *epoch)
{
	EVP_CIPHER_CTX_free(epoch->context);
	*epoch = (struct epoch){0};
}

static bool epoch_is(const struct epoch *epoch, uint64_t index)
{
	return epoch->context && epoch->index == index;
}

static bool epoch_set(const struct cci_ctp_session *session, struct epoch *epoch, uint64_t index,
		      bool sends)
{
	uint8_t info[] = "cci 1 epoch 01234567";
	struct writer writer = writer_of(info + sizeof(info) - 1 - sizeof(index), sizeof(index));
	uint8_t material[CIPHER_KEY_BYTES + IV_BYTES] = {0};

	write_u64(&writer, index);
	if (!epoch->context)
		epoch->context = EVP_CIPHER_CTX_new();

	bool is_set = epoch->context &&
		      keyring_derive(session->keyring,
				     sends ? session->sending_secret : session->receiving_secret,
				     info, sizeof(info) - 1, material, sizeof(material)) &&
		      EVP_CipherInit_ex2(epoch->context, session->keyring->cipher, material, NULL,
					 sends, NULL) == 1;

	epoch->index = index;
	epoch->is_primed = false;
	memcpy(epoch->iv, material + CIPHER_KEY_BYTES, IV_BYTES);
	OPENSSL_cleanse(material, sizeof(material));
	if (!is_set)
		epoch_clear(epoch);
	return is_set;
}

bool sealing_start(struct cci_ctp_session *session)
{
	session->next_number = FIRST_NUMBER;
	session->top = FIRST_NUMBER;
	return epoch_set(session, &session->sending, 0, true) &&
	       epoch_set(session, &session->current, 0, false);
}

void sealing_end(struct cci_ctp_session *session)
{
	epoch_clear(&session->sending);
	epoch_clear(&session->current);
	epoch_clear(&session->previous);
	epoch_clear(&session->candidate);
}

static bool set_nonce(struct epoch *epoch, uint64_t number)
{
	uint8_t nonce[IV_BYTES];

	if (epoch->is_primed && epoch->primed_number == number)
		return true;
	memcpy(nonce, epoch->iv, IV_BYTES);
	for (size_t i = 0; i < NUMBER_BYTES; i++)
		nonce[IV_BYTES - 1 - i] ^= (uint8_t)(number >> CHAR_BIT * i);
	epoch->primed_number = number;
	epoch->is_primed = EVP_CipherInit_ex2(epoch->context, NULL, NULL, nonce, -1, NULL) == 1;
	return epoch->is_primed;
}

void session_prepare(struct cci_ctp_session *session)
{
	if (epoch_is(&session->sending, session->next_number >> EPOCH_SHIFT))
		(void)set_nonce(&session->sending, session->next_number);
	if (epoch_is(&session->current, session->top >> EPOCH_SHIFT))
		(void)set_nonce(&session->current, session->top);
}

/* Everything but the tag. */
static bool run_cipher(struct epoch *epoch, uint64_t number, const uint8_t *bytes,
		       size_t clear_length, size_t length, uint8_t *out)
{
	const bool has_nonce = set_nonce(epoch, number);
	int count = 0;

	epoch->is_primed = false;
	return has_nonce &&
	       EVP_CipherUpdate(epoch->context, NULL, &count, bytes, (int)clear_length) == 1 &&
	       EVP_CipherUpdate(epoch->context, out, &count, bytes + clear_length,
				(int)(length - clear_length)) == 1;
}

void session_seal(struct cci_ctp_session *session, uint8_t *bytes, size_t clear_length,
		  size_t length)
{
	const uint64_t number = session->next_number++;
	struct epoch *epoch = &session->sending;
	struct writer seal = writer_of(bytes + length, CCI_CTP_SEAL_BYTES);
	int count = 0;

	write_u64(&seal, number);
	if (session->handshake ||
	    (!epoch_is(epoch, number >> EPOCH_SHIFT) &&
	     !epoch_set(session, epoch, number >> EPOCH_SHIFT, true)) ||
	    !run_cipher(epoch, number, bytes, clear_length, length, bytes + clear_length) ||
	    EVP_CipherFinal_ex(epoch->context, seal.at, &count) != 1 ||
	    EVP_CIPHER_CTX_get_params(epoch->context, TAG_AT(seal.at)) != 1)
		memset(bytes + clear_length, 0, length - clear_length + CCI_CTP_SEAL_BYTES);
}

/* The window is a ring of words, and a word is cleared when the top enters it. */
static bool was_seen(const struct cci_ctp_session *session, uint64_t number)
{
	if (number >= session->top)
		return false;
	return (session->top - 1) / WORD_BITS - number / WORD_BITS >= REPLAY_WORDS ||
	       session->seen[number / WORD_BITS % REPLAY_WORDS] >> number % WORD_BITS & 1;
}

static void mark_seen(struct cci_ctp_session *session, uint64_t number)
{
	const uint64_t top_word = (session->top - 1) / WORD_BITS;

	for (uint64_t word = top_word + 1;
	     word <= min_u64(number / WORD_BITS, top_word + REPLAY_WORDS); word++)
		session->seen[word % REPLAY_WORDS] = 0;
	session->seen[number / WORD_BITS % REPLAY_WORDS] |= UINT64_C(1) << number % WORD_BITS;
	session->top = max_u64(session->top, number + 1);
}

/* A later key is only a candidate until something genuine has come under it. */
static struct epoch *epoch_for(struct cci_ctp_session *session, uint64_t index)
{
	if (epoch_is(&session->current, index))
		return &session->current;
	if (epoch_is(&session->previous, index))
		return &session->previous;
	return epoch_is(&session->candidate, index) ||
			       epoch_set(session, &session->candidate, index, false)
		       ? &session->candidate
		       : NULL;
}

enum cci_ctp_verdict session_unseal(struct cci_ctp_session *session, const uint8_t *bytes,
				    size_t clear_length, size_t length, uint8_t *plain)
{
	struct reader seal = reader_of(bytes + length, CCI_CTP_SEAL_BYTES);
	const uint64_t number = read_u64(&seal);
	uint8_t tag[TAG_BYTES];
	int count = 0;

	if (session->handshake || number == UINT64_MAX ||
	    (session->is_ordered && number > session->top))
		return CCI_CTP_FORGED;
	if (was_seen(session, number))
		return CCI_CTP_REPLAYED;
	read_bytes(&seal, tag, sizeof(tag));

	struct epoch *epoch = epoch_for(session, number >> EPOCH_SHIFT);

	if (!epoch || !run_cipher(epoch, number, bytes, clear_length, length, plain) ||
	    EVP_CIPHER_CTX_set_params(epoch->context, TAG_AT(tag)) != 1 ||
	    EVP_CipherFinal_ex(epoch->context, tag, &count) != 1)
		return CCI_CTP_FORGED;
	mark_seen(session, number);
	if (epoch == &session->candidate && epoch->index > session->current.index) {
		epoch_clear(&session->previous);
		session->previous = session->current;
		session->current = session->candidate;
		session->candidate = (struct epoch){0};
	}
	return CCI_CTP_GENUINE;
}
