/* Passive endpoints, connection events, and the sender and receiver that most tests use. */
#ifndef API_PAIRS_H
#define API_PAIRS_H

#include "fixture.h"

enum {
	MAX_PRIVATE_BYTES = 4096
};

struct listener {
	struct fid_pep *pep;
	struct fid_eq *eq;
	struct sockaddr_in name;
};

struct cm_event {
	struct fi_info *info;
	size_t length;
	uint8_t data[MAX_PRIVATE_BYTES];
};

struct listener listener_open(void);
/* fi_connect and fi_accept, with private data. */
void start_connect(const struct side *client, const struct listener *listener, const void *data,
		   size_t length);
void start_accept(const struct side *server, const void *data, size_t length);
struct cm_event expect_cm_event(struct fid_eq *eq, uint32_t type, const struct fid *object);
/* Connects with no private data, and gives the request's description. */
struct fi_info *request_connection(const struct side *client, const struct listener *listener);
void accept_connection(const struct side *client, const struct side *server);

/* Opens sender and receiver on the current site. Only an FI_EP_MSG sender is enabled. */
void pair_prepare(struct side_spec spec);
/* After this they can reach each other. */
void pair_start(void);
/* Both of those, on a new site. */
void pair_open_with(enum fi_ep_type type, struct side_spec spec);
void pair_open_plain(enum fi_ep_type type);

#endif
