#include "proto/posted/identity.h"

static struct siphash_key draw_key(struct endpoint *endpoint)
{
	struct siphash_key key = {.low = endpoint_random(endpoint)};

	key.high = endpoint_random(endpoint);
	return key;
}

struct identity_keys identity_draw_keys(struct endpoint *endpoint)
{
	struct identity_keys own;

	own.secrets[0] = draw_key(endpoint);
	own.secrets[1] = draw_key(endpoint);
	own.fingerprints = draw_key(endpoint);
	return own;
}

struct siphash_key identity_secret(const struct identity_keys *own, const uint8_t *name)
{
	struct name plain = name_key(name, (struct peer_id){0});

	return (struct siphash_key){name_hash(&own->secrets[0], plain.bytes),
				    name_hash(&own->secrets[1], plain.bytes)};
}

static uint64_t hash_pair(const struct siphash_key *key, uint64_t first, uint64_t second)
{
	uint8_t bytes[2 * sizeof(uint64_t)];
	struct writer writer = writer_of(bytes, sizeof(bytes));

	write_u64(&writer, first);
	write_u64(&writer, second);
	return siphash(key, bytes, sizeof(bytes));
}

uint64_t identity_proof(const struct siphash_key *provers, const struct siphash_key *verifiers)
{
	return hash_pair(provers, verifiers->low, verifiers->high);
}

struct peer_id identity_of_peer(const struct identity_keys *own, uint64_t identity, uint64_t proof)
{
	return (struct peer_id){identity, hash_pair(&own->fingerprints, identity, proof) | 1};
}
