/* A domain on loopback and its endpoints. Whatever is kept is closed, newest first, at the end. */
#ifndef API_FIXTURE_H
#define API_FIXTURE_H

#include "support/node.h"
#include "support/pattern.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#define API_VERSION FI_VERSION(1, 17)
#define LOOPBACK "127.0.0.1"

#define EXPECT_RESULT(call, result) expect_result_at(__FILE__, __LINE__, #call, (call), (result))
#define SUCCEEDS(call) EXPECT_RESULT(call, 0)
#define EXPECT_EQUAL(actual, expected)                                                             \
	expect_equal_at(__FILE__, __LINE__, #actual, (uint64_t)(actual), (uint64_t)(expected))
#define EXPECT(condition) REQUIRE(condition, "%s is false", #condition)

enum {
	SMALL_BYTES = 48,
	/* Too long for one message of the library, so that it waits for its receive. */
	LONG_BYTES = 200 * 1000,
	REMOTE_ACCESS = FI_REMOTE_READ | FI_REMOTE_WRITE
};

/* Loop tests take their endpoint's type from the start of this list. */
extern const enum fi_ep_type endpoint_types[3];
enum {
	RELIABLE_TYPES = 2,
	ALL_TYPES = 3
};

struct site {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av; /* NULL for FI_EP_MSG */
};

struct side_spec {
	enum fi_cq_format format; /* TAGGED if unspecified */
	enum fi_wait_obj wait;
	uint64_t bind_flags;
};

struct side {
	struct fid_ep *ep;
	struct fid_cq *tx_cq;
	struct fid_cq *rx_cq;
	struct fid_eq *eq; /* only for FI_EP_MSG */
	fi_addr_t address; /* by which the others reach it */
};

extern const char *provider;
extern struct site site;
extern struct side sender, receiver;

void expect_result_at(const char *file, int line, const char *call, ssize_t actual,
		      ssize_t expected);
void expect_equal_at(const char *file, int line, const char *name, uint64_t actual,
		     uint64_t expected);

bool on_cci(void);

void keep(struct fid *object);
struct fi_info *keep_info(struct fi_info *info);
/* Gives the result, where close_now requires success. */
int close_early(struct fid *object);
void close_now(struct fid *object);
void close_all(void);
/* Patterned memory that lasts until everything is closed. */
uint8_t *bytes_new(size_t length, uint32_t seed);

/* Asks for all that the tests use on that type of endpoint. */
struct fi_info *hints_new(enum fi_ep_type type);
struct fi_info *info_get(const struct fi_info *hints);
/* Makes a fabric and a domain the current site. */
void site_open_with(const struct fi_info *hints);
void site_open(enum fi_ep_type type);
/* The same on a device that it adds to cci's. It must be the test's first call of libfabric. */
void site_open_on(struct device_spec device, enum fi_ep_type type);

struct fid_cq *cq_open(enum fi_cq_format format, enum fi_wait_obj wait);
struct fid_eq *eq_open(enum fi_wait_obj wait);
struct fid_av *av_open(struct fi_av_attr attributes);
struct fid_cntr *counter_open(void);
struct fid_mr *mr_open(void *bytes, size_t length, uint64_t access, uint64_t key);

/* Binds a socket to a free port of loopback. Nobody answers there until it is closed. */
int hold_port(int socket_type, struct sockaddr_in *name);
struct sockaddr_in name_of(struct fid *endpoint);
bool same_name(const struct sockaddr_in *one, const struct sockaddr_in *other);
fi_addr_t av_insert(struct fid_av *av, struct sockaddr_in name);

/* Binds an endpoint to new queues and the site's vector, and leaves it disabled. */
struct side side_prepare(struct fi_info *info, struct side_spec spec);
/* Enables a connectionless endpoint and inserts it. */
void side_start(struct side *side);
/* Both of those. */
struct side side_open(void);

#endif
