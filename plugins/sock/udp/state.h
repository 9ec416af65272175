/* What the files that make socket calls share. */
#ifndef SOCK_UDP_STATE_H
#define SOCK_UDP_STATE_H

#include "sock/udp.h"
#include "util/list.h"
#include "util/numbers.h"

#include <netinet/udp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

extern const struct cci_ctp_core *core;

enum {
	RECEIVE_SLOTS = 16,
	/* One coalesced train. A shorter buffer would lose the rest. */
	SLOT_BYTES = 64 << 10,
	/* Keeps the slots' first bytes out of each other's cache sets. */
	SLOT_STRIDE = SLOT_BYTES + 1536,
	/* Larger trains are taken one by one, into one buffer that stays in the cache. */
	LARGE_TRAIN_BYTES = 16 << 10,
	CONTROL_BYTES = 192,
	ADDRESS_CLASSES = 256,
	MAX_STALE_ERRORS = 64
};

struct control {
	_Alignas(struct cmsghdr) uint8_t bytes[CONTROL_BYTES];
};

struct channel {
	int fd;
	bool errors_queued;
	bool fragments;	   /* what udp_allow_fragments last set */
	uint64_t read_ns;  /* when it was last tried */
	uint64_t heard_ns; /* and when it last had something */
};

/*
 * The common socket serves every peer. The express socket has the same address and port, and is
 * connected to one busy peer, for which the kernel then looks up no route in either direction.
 */
struct udp {
	struct channel common, express;
	struct channel *lead; /* the one that last had something */
	union cci_ctp_address express_peer;
	union cci_ctp_address recent_peer;
	uint32_t recent_trains; /* in a row from that peer */
	uint64_t express_until_ns;

	int groups_fd; /* an epoll set */
	struct list groups;
	union cci_ctp_address bound;
	uint32_t interface_index;
	int buffer_bytes;
	int send_buffer_bytes; /* as granted */
	bool can_segment, has_mmsg;
	bool last_was_large;
	bool is_wildcard;
	bool refuses_segments[ADDRESS_CLASSES]; /* by a hash of the address */
	struct train trains[RECEIVE_SLOTS];
	struct mmsghdr messages[RECEIVE_SLOTS];
	struct iovec vectors[RECEIVE_SLOTS];
	struct control controls[RECEIVE_SLOTS];
	_Alignas(16) uint8_t slots[RECEIVE_SLOTS][SLOT_STRIDE];
};

static inline bool set_int(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value)) == 0;
}

/*
 * ThreadSanitizer takes a send and its recvmsg as ordering two threads, but overlooks recvfrom.
 * Without this it would report RMA between two endpoints of one process as a race.
 */
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define NOTE_SENDING() __tsan_release((void *)&cci_ctp_plugin)
#define NOTE_RECEIVED() __tsan_acquire((void *)&cci_ctp_plugin)
#else
#define NOTE_SENDING() ((void)0)
#define NOTE_RECEIVED() ((void)0)
#endif

int udp_new_socket(sa_family_t family, int buffer_bytes);
void udp_allow_fragments(const struct udp *udp, int fd, bool allowed);
void udp_prepare_slots(struct udp *udp);
/* Reads a batch from another socket. */
uint32_t udp_receive_from(struct udp *udp, int fd, const struct train **trains);
void udp_abandon_groups(struct udp *udp);

#endif
