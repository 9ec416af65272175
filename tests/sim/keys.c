#include "keys.h"

#include "crypto/crypto.h"
#include "util/bytes.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	EPOCH_BITS = 22
};

struct key_tally key_tally;
void (*keys_before_seal)(uint8_t *plain, size_t length);

/* The build renames strdup to this, so that what it gives is counted like any other block. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc declares it */
char *sim_strdup(const char *text)
{
	size_t size = strlen(text) + 1;
	char *copy = malloc(size);

	return copy ? memcpy(copy, text, size) : NULL;
}

/* Reading the file again would start a thread, and the file never changes. */
static cci_status_t open_keyring(const struct cci_ctp_core *core, const char *path,
				 struct cci_ctp_keyring **keyring)
{
	cci_status_t status = keyring_open(core, path, keyring);

	if (status == CCI_SUCCESS)
		(*keyring)->reread_ns = UINT64_MAX;
	return status;
}

static enum cci_ctp_step advance(struct cci_ctp_session *session, const uint8_t *flight,
				 size_t length, uint8_t answer[CCI_CTP_MAX_FLIGHT],
				 uint16_t *answer_length)
{
	enum cci_ctp_step step = session_advance(session, flight, length, answer, answer_length);

	key_tally.handshakes += step == CCI_CTP_STEP_DONE;
	return step;
}

static void seal(struct cci_ctp_session *session, uint8_t *bytes, size_t clear_length,
		 size_t length)
{
	if (keys_before_seal)
		keys_before_seal(bytes + clear_length, length - clear_length);
	session_seal(session, bytes, clear_length, length);
}

static uint64_t epoch_of(const uint8_t *seal_bytes)
{
	struct reader reader = reader_of(seal_bytes, CCI_CTP_SEAL_BYTES);

	return read_u64(&reader) >> EPOCH_BITS;
}

static enum cci_ctp_verdict unseal(struct cci_ctp_session *session, const uint8_t *bytes,
				   size_t clear_length, size_t length, uint8_t *plain)
{
	const uint64_t epoch = session->current.index;
	enum cci_ctp_verdict verdict = session_unseal(session, bytes, clear_length, length, plain);

	key_tally.genuine += verdict == CCI_CTP_GENUINE;
	key_tally.forged += verdict == CCI_CTP_FORGED;
	key_tally.replayed += verdict == CCI_CTP_REPLAYED;
	key_tally.key_changes += session->current.index != epoch;
	key_tally.stragglers +=
		verdict == CCI_CTP_GENUINE && epoch_of(bytes + length) < session->current.index;
	return verdict;
}

/* The file is in memory, so nothing is left behind however the process ends. */
__attribute__((constructor)) static void give_key(void)
{
	static const char key[] =
		"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n";
	static struct cci_ctp_crypto counting;
	int fd = memfd_create("key", MFD_CLOEXEC);

	REQUIRE(fd >= 0 && fchmod(fd, S_IRUSR) == 0 &&
			write(fd, key, strlen(key)) == (ssize_t)strlen(key),
		"cannot make a key file");
	counting = cci_crypto_plugin;
	counting.open = open_keyring;
	counting.advance = advance;
	counting.seal = seal;
	counting.unseal = unseal;
	hosts_key.crypto = &counting;
	snprintf(hosts_key.path, sizeof(hosts_key.path), "/proc/self/fd/%d", fd);
}
