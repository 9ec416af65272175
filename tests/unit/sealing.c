/* The replay window and the changes of key, against a list of what has been taken. */
#include "crypto/crypto.h"
#include "support/runner.h"
#include "unit.h"
#include "util/bytes.h"
#include "util/stdio_guard.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EPOCH_NUMBERS (UINT64_C(1) << 22)

enum {
	CLEAR_BYTES = 4,
	BYTES = CLEAR_BYTES + sizeof(uint64_t),
	PACKETS = 12000,
	WORD = 64
};

struct packet {
	uint64_t number;
	bool is_taken;
	uint8_t bytes[BYTES + CCI_CTP_SEAL_BYTES];
};

static struct cci_ctp_keyring *keyring;
static struct cci_ctp_session *sender, *receiver;

static void do_nothing(void)
{
}

static void open_keyring(void)
{
	static const struct cci_ctp_core core = {.finish_for_exit = do_nothing,
						 .hold_stdio = stdio_hold,
						 .release_stdio = stdio_release};
	char path[32];
	int fd = memfd_create("key", MFD_CLOEXEC);

	ck_assert_int_eq(fchmod(fd, S_IRUSR), 0);
	ck_assert_int_eq(dprintf(fd, "%064d", 1), 64);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	ck_assert_int_eq(keyring_open(&core, path, &keyring), CCI_SUCCESS);
}

static void shake_hands(bool is_ordered)
{
	uint8_t flights[2][CCI_CTP_MAX_FLIGHT] = {0};
	uint16_t length = 0;

	sender = session_start(keyring, true, is_ordered, 0);
	receiver = session_start(keyring, false, is_ordered, 0);
	for (int turn = 0; turn < 4; turn++)
		ck_assert_int_eq(session_advance(turn % 2 ? receiver : sender, flights[turn % 2],
						 length, flights[1 - turn % 2], &length),
				 turn < 2 ? CCI_CTP_STEP_GOING : CCI_CTP_STEP_DONE);
}

static void close_all(void)
{
	session_end(sender);
	session_end(receiver);
	keyring_close(keyring);
}

/* It must make no difference, however often it is done. */
static void perhaps_prepare(struct cci_ctp_session *session)
{
	while (chance_below(2))
		session_prepare(session);
}

/* It holds its own number. */
static struct packet seal_next(void)
{
	struct packet packet = {.number = sender->next_number};

	perhaps_prepare(sender);
	memcpy(packet.bytes + CLEAR_BYTES, &packet.number, sizeof(packet.number));
	session_seal(sender, packet.bytes, CLEAR_BYTES, BYTES);
	return packet;
}

static enum cci_ctp_verdict offer(struct cci_ctp_session *session, const struct packet *packet)
{
	uint64_t content = 0;

	perhaps_prepare(session);

	enum cci_ctp_verdict verdict =
		session_unseal(session, packet->bytes, CLEAR_BYTES, BYTES, (uint8_t *)&content);

	REQUIRE(verdict != CCI_CTP_GENUINE || content == packet->number, "the content is wrong");
	return verdict;
}

/* Gaps stand for loss: of a few, of more than the window, and up to the end of an epoch. */
static void skip_some(void)
{
	if (!chance_below(50))
		sender->next_number += chance_below(100);
	if (!chance_below(3000))
		sender->next_number += chance_below((size_t)2 * REPLAY_WORDS * WORD);
	if (!chance_below(2500))
		sender->next_number += EPOCH_NUMBERS * chance_below(2) +
				       (EPOCH_NUMBERS - 200 - sender->next_number) % EPOCH_NUMBERS;
}

START_TEST(each_number_is_taken_once_in_any_order_within_the_window)
{
	static struct packet packets[PACKETS];
	uint64_t highest = 0;
	uint32_t repeats = 0;
	uint32_t too_old = 0;
	uint32_t stragglers = 0;

	chance_seed(_i);
	shake_hands(false);
	for (size_t i = 0; i < PACKETS; i++) {
		packets[i] = seal_next();
		perhaps_prepare(sender);
		skip_some();
	}
	for (size_t step = 0; step < (size_t)2 * PACKETS; step++) {
		size_t lag = chance_below((size_t)1 << chance_below(14));
		struct packet *packet = &packets[step / 2 > lag ? step / 2 - lag : 0];
		struct packet altered = *packet;
		bool is_too_old = packet->number / WORD + REPLAY_WORDS <= highest / WORD;
		bool is_fresh = !packet->is_taken && !is_too_old;

		altered.bytes[chance_below(sizeof(altered.bytes))] ^= 1U << chance_below(8);
		REQUIRE(chance_below(4) || offer(receiver, &altered) != CCI_CTP_GENUINE,
			"an altered packet was taken at step %zu", step);
		REQUIRE(offer(receiver, packet) == (is_fresh ? CCI_CTP_GENUINE : CCI_CTP_REPLAYED),
			"the wrong verdict at step %zu", step);
		repeats += packet->is_taken;
		too_old += is_too_old && !packet->is_taken;
		stragglers += is_fresh && packet->number / EPOCH_NUMBERS < highest / EPOCH_NUMBERS;
		packet->is_taken |= is_fresh;
		if (packet->number > highest)
			highest = packet->number;
		REQUIRE(receiver->current.index == highest / EPOCH_NUMBERS,
			"the wrong key at step %zu", step);
	}
	ck_assert(repeats && too_old && stragglers);
}
END_TEST

START_TEST(an_epoch_has_a_key_of_its_own)
{
	shake_hands(false);
	sender->next_number = EPOCH_NUMBERS - 1;

	struct packet last = seal_next();

	/* The sender now takes its old key for the new one. */
	sender->sending.index++;

	struct packet stale = seal_next();

	ck_assert_int_eq(offer(receiver, &stale), CCI_CTP_FORGED);
	ck_assert_int_eq(offer(receiver, &last), CCI_CTP_GENUINE);
	ck_assert_uint_eq(receiver->current.index, 0);
}
END_TEST

/* The key and nonce as docs/protocol.md gives them, in a context that has no past. */
static void seal_afresh(uint64_t number, uint8_t bytes[BYTES + CCI_CTP_SEAL_BYTES])
{
	uint8_t info[20];
	uint8_t material[16 + IV_BYTES];
	struct writer label = writer_of(info, sizeof(info));
	struct writer seal = writer_of(bytes + BYTES, CCI_CTP_SEAL_BYTES);
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	int count = 0;

	write_bytes(&label, "cci 1 epoch ", 12);
	write_u64(&label, number / EPOCH_NUMBERS);
	write_u64(&seal, number);
	REQUIRE(keyring_derive(keyring, sender->sending_secret, info, sizeof(info), material,
			       sizeof(material)),
		"no key");
	for (size_t i = 0; i < sizeof(number); i++)
		material[sizeof(material) - sizeof(number) + i] ^= bytes[BYTES + i];
	REQUIRE(EVP_EncryptInit_ex2(context, EVP_aes_128_gcm(), material, material + 16, NULL) &&
			EVP_EncryptUpdate(context, NULL, &count, bytes, CLEAR_BYTES) &&
			EVP_EncryptUpdate(context, bytes + CLEAR_BYTES, &count, bytes + CLEAR_BYTES,
					  BYTES - CLEAR_BYTES) &&
			EVP_EncryptFinal_ex(context, seal.at, &count) &&
			EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, seal.at),
		"OpenSSL failed");
	EVP_CIPHER_CTX_free(context);
}

START_TEST(a_seal_has_the_key_and_nonce_of_its_number_whatever_was_prepared)
{
	chance_seed(_i);
	shake_hands(false);
	while (sender->next_number < 3 * EPOCH_NUMBERS) {
		struct packet packet = seal_next();
		uint8_t expected[sizeof(packet.bytes)] = {0};

		memcpy(expected + CLEAR_BYTES, &packet.number, sizeof(packet.number));
		seal_afresh(packet.number, expected);
		REQUIRE(memcmp(packet.bytes, expected, sizeof(expected)) == 0,
			"number %llu is sealed otherwise", (unsigned long long)packet.number);
		perhaps_prepare(sender);
		if (packet.number % EPOCH_NUMBERS == 20)
			sender->next_number += EPOCH_NUMBERS - 40;
	}
}
END_TEST

START_TEST(a_packet_that_is_sent_back_is_forged)
{
	shake_hands(false);

	struct packet packet = seal_next();

	ck_assert_int_eq(offer(sender, &packet), CCI_CTP_FORGED);
	ck_assert_int_eq(offer(receiver, &packet), CCI_CTP_GENUINE);
}
END_TEST

START_TEST(an_ordered_session_takes_only_the_next_number)
{
	shake_hands(true);
	while (sender->next_number < EPOCH_NUMBERS + 100) {
		struct packet first = seal_next();
		struct packet second = seal_next();

		REQUIRE(offer(receiver, &second) == CCI_CTP_FORGED, "one overtook another");
		REQUIRE(offer(receiver, &first) == CCI_CTP_GENUINE &&
				offer(receiver, &second) == CCI_CTP_GENUINE,
			"the next was refused");
		REQUIRE(offer(receiver, &first) == CCI_CTP_REPLAYED, "one was taken twice");
	}
	ck_assert_uint_eq(receiver->current.index, 1);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("sealing");
	TCase *topic = runner_add_topic(suite, "sealing", open_keyring, close_all);

	tcase_add_loop_test(topic, each_number_is_taken_once_in_any_order_within_the_window, 0,
			    SEEDS);
	tcase_add_test(topic, an_epoch_has_a_key_of_its_own);
	tcase_add_loop_test(topic, a_seal_has_the_key_and_nonce_of_its_number_whatever_was_prepared,
			    0, SEEDS);
	tcase_add_test(topic, a_packet_that_is_sent_back_is_forged);
	tcase_add_test(topic, an_ordered_session_takes_only_the_next_number);
	return runner_run(suite);
}
