#include "transfers.h"

#include <unistd.h>

enum {
	EXCHANGE_SEND = 1001,
	EXCHANGE_RECEIVE,
	POLL_INTERVAL_US = 100
};

ssize_t completion_wait(struct fid_cq *cq, struct completion *completion)
{
	uint64_t give_up_ms = now_ms() + PATIENCE_MS;

	for (;;) {
		ssize_t result = fi_cq_readfrom(cq, &completion->entry, 1, &completion->source);

		if (result != -FI_EAGAIN || now_ms() >= give_up_ms)
			return result;
		usleep(POLL_INTERVAL_US);
	}
}

struct completion expect_done_at(const char *file, int line, struct fid_cq *cq, uintptr_t number,
				 uint64_t flags)
{
	struct completion completion = {0};
	struct fi_cq_err_entry error = {0};
	ssize_t result = completion_wait(cq, &completion);

	if (result == -FI_EAVAIL && fi_cq_readerr(cq, &error, 0) == 1)
		fail_at(file, line, "operation %p failed: %s", error.op_context,
			fi_strerror(error.err));
	expect_result_at(file, line, "the read", result, 1);
	expect_equal_at(file, line, "the context", (uintptr_t)completion.entry.op_context, number);
	/* Remote data is for the target alone in fi_cq(3), but sockets flags it at both ends. */
	if (!on_cci() && (completion.entry.flags & (FI_SEND | FI_WRITE)))
		completion.entry.flags &= ~FI_REMOTE_CQ_DATA;
	expect_equal_at(file, line, "the flags",
			completion.entry.flags & (flags | FI_REMOTE_CQ_DATA), flags);
	return completion;
}

struct fi_cq_err_entry expect_failed_at(const char *file, int line, struct fid_cq *cq,
					uintptr_t number, int error)
{
	struct completion completion;
	struct fi_cq_err_entry entry = {0};

	expect_result_at(file, line, "the read", completion_wait(cq, &completion), -FI_EAVAIL);
	expect_result_at(file, line, "fi_cq_readerr", fi_cq_readerr(cq, &entry, 0), 1);
	expect_equal_at(file, line, "the context", (uintptr_t)entry.op_context, number);
	expect_result_at(file, line, "the error", -entry.err, -error);
	return entry;
}

uint8_t *post_receive(struct fid_ep *ep, uint32_t number)
{
	uint8_t *bytes = bytes_new(SMALL_BYTES, 0);

	POST(fi_recv(ep, bytes, SMALL_BYTES, NULL, FI_ADDR_UNSPEC, CONTEXT(number)));
	return bytes;
}

uint8_t *post_tagged_receive(fi_addr_t source, uint64_t tag, uint64_t ignore, uint32_t number)
{
	uint8_t *bytes = bytes_new(SMALL_BYTES, 0);

	POST(fi_trecv(receiver.ep, bytes, SMALL_BYTES, NULL, source, tag, ignore, CONTEXT(number)));
	return bytes;
}

void post_send(struct fid_ep *ep, fi_addr_t to, uint32_t number)
{
	const uint8_t *bytes = bytes_new(SMALL_BYTES, number);

	POST(fi_send(ep, bytes, SMALL_BYTES, NULL, to, CONTEXT(number)));
}

void send_tagged(const struct side *from, uint64_t tag, uint32_t number)
{
	const uint8_t *bytes = bytes_new(SMALL_BYTES, number);

	POST(fi_tsend(from->ep, bytes, SMALL_BYTES, NULL, receiver.address, tag, CONTEXT(number)));
	EXPECT_DONE(from->tx_cq, number, FI_TAGGED | FI_SEND);
}

struct completion exchange(const struct side *from, const struct side *to)
{
	const uint8_t *bytes = post_receive(to->ep, EXCHANGE_RECEIVE);

	post_send(from->ep, to->address, EXCHANGE_SEND);

	struct completion received = EXPECT_DONE(to->rx_cq, EXCHANGE_RECEIVE, FI_MSG | FI_RECV);

	EXPECT_DONE(from->tx_cq, EXCHANGE_SEND, FI_MSG | FI_SEND);
	EXPECT(pattern_holds(bytes, SMALL_BYTES, EXCHANGE_SEND));
	return received;
}

ssize_t send_with_flags(const void *bytes, size_t length, uint32_t number, uint64_t flags)
{
	struct iovec part = {(void *)bytes, length};
	struct fi_msg message = {&part, NULL, 1, receiver.address, CONTEXT(number), CQ_DATA};

	return fi_sendmsg(sender.ep, &message, flags);
}

ssize_t receive_with_flags(void *bytes, size_t length, uint32_t number, uint64_t flags)
{
	struct iovec part = {bytes, length};
	struct fi_msg message = {&part, NULL, 1, FI_ADDR_UNSPEC, CONTEXT(number), 0};

	return fi_recvmsg(receiver.ep, &message, flags);
}

ssize_t write_with_flags(const void *bytes, size_t length, uint64_t key, uint32_t number,
			 uint64_t flags)
{
	struct iovec part = {(void *)bytes, length};
	struct fi_rma_iov target = {0, length, key};
	struct fi_msg_rma message = {&part,	      NULL,   1, receiver.address, &target, 1,
				     CONTEXT(number), CQ_DATA};

	return fi_writemsg(sender.ep, &message, flags);
}

void split(struct iovec *parts, size_t count, void *bytes, size_t length)
{
	uint8_t *next = bytes;

	for (size_t i = 0; i < count; i++) {
		parts[i] = (struct iovec){next, i + 1 < count ? length / 3 : length};
		next += parts[i].iov_len;
		length -= parts[i].iov_len;
	}
}
