/* Posting operations and taking their completions. An operation's number is its context. */
#ifndef API_TRANSFERS_H
#define API_TRANSFERS_H

#include "pairs.h"

/* Any call that starts an operation may ask to be tried again. */
#define POST(call)                                                                                 \
	do {                                                                                       \
		ssize_t posted;                                                                    \
		WAIT_UNTIL((posted = (call)) != -FI_EAGAIN);                                       \
		expect_result_at(__FILE__, __LINE__, #call, posted, 0);                            \
	} while (0)

#define EXPECT_DONE(cq, number, flags) expect_done_at(__FILE__, __LINE__, cq, number, flags)
#define EXPECT_FAILED(cq, number, error) expect_failed_at(__FILE__, __LINE__, cq, number, error)
#define EXPECT_EMPTY(cq)                                                                           \
	EXPECT_RESULT(fi_cq_read(cq, &(struct fi_cq_tagged_entry){0}, 1), -FI_EAGAIN)

#define CQ_DATA UINT64_C(0xfedcba9876543210)

struct completion {
	struct fi_cq_tagged_entry entry; /* the other formats are prefixes of this one */
	fi_addr_t source;
};

/* Waits for an entry, and gives 1 or an error. */
ssize_t completion_wait(struct fid_cq *cq, struct completion *completion);
/* The entry must have at least these flags, and FI_REMOTE_CQ_DATA only if they do. */
struct completion expect_done_at(const char *file, int line, struct fid_cq *cq, uintptr_t number,
				 uint64_t flags);
struct fi_cq_err_entry expect_failed_at(const char *file, int line, struct fid_cq *cq,
					uintptr_t number, int error);

/* These use SMALL_BYTES. A message's number is also the seed of its pattern. */
uint8_t *post_receive(struct fid_ep *ep, uint32_t number);
uint8_t *post_tagged_receive(fi_addr_t source, uint64_t tag, uint64_t ignore, uint32_t number);
void post_send(struct fid_ep *ep, fi_addr_t to, uint32_t number);
/* Sends to the receiver, and takes the send's completion. */
void send_tagged(const struct side *from, uint64_t tag, uint32_t number);
/* One message goes across, and both ends complete. Gives the receive's completion. */
struct completion exchange(const struct side *from, const struct side *to);

/* The msg forms, from the sender to the receiver, with one part and CQ_DATA. */
ssize_t send_with_flags(const void *bytes, size_t length, uint32_t number, uint64_t flags);
ssize_t receive_with_flags(void *bytes, size_t length, uint32_t number, uint64_t flags);
ssize_t write_with_flags(const void *bytes, size_t length, uint64_t key, uint32_t number,
			 uint64_t flags);

/* Cuts the bytes into uneven parts. */
void split(struct iovec *parts, size_t count, void *bytes, size_t length);

#endif
