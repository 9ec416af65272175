/* The forms of fi_read and fi_write. */
#include "libfabric/calls.h"
#include "libfabric/memory.h"

static ssize_t transfer(struct fid_ep *fid, uint64_t direction, const struct fi_msg_rma *message,
			uint64_t flags)
{
	size_t length = 0;

	if (message->rma_iov_count != 1 || message->iov_count > IOV_LIMIT)
		return -FI_EINVAL;
	for (size_t i = 0; i < message->iov_count; i++)
		length += message->msg_iov[i].iov_len;
	if (length > message->rma_iov->len)
		return -FI_EINVAL;

	struct call call = {.kind = FI_RMA | direction,
			    .flags = flags,
			    .peer = message->addr,
			    .context = message->context,
			    .op = {.kind = direction == FI_READ ? CCI_OP_READ : CCI_OP_WRITE,
				   .parts = message->msg_iov,
				   .data = message->data,
				   .key = memory_key(message->rma_iov->key),
				   .offset = message->rma_iov->addr}};

	return call_transmit(fid, &call, message->iov_count);
}

static ssize_t read_message(struct fid_ep *fid, const struct fi_msg_rma *message, uint64_t flags)
{
	return transfer(fid, FI_READ, message, flags);
}

static ssize_t write_message(struct fid_ep *fid, const struct fi_msg_rma *message, uint64_t flags)
{
	return transfer(fid, FI_WRITE, message, flags);
}

static ssize_t read_parts(struct fid_ep *fid, const struct iovec *parts, void **descriptors,
			  size_t count, fi_addr_t peer, uint64_t offset, uint64_t key,
			  void *context)
{
	struct fi_rma_iov place = {offset, SIZE_MAX, key};

	return read_message(fid,
			    &(struct fi_msg_rma){parts, NULL, count, peer, &place, 1, context, 0},
			    default_flags(fid, TRANSMIT));
}

static ssize_t read_plain(struct fid_ep *fid, void *buffer, size_t length, void *descriptor,
			  fi_addr_t peer, uint64_t offset, uint64_t key, void *context)
{
	return read_parts(fid, &(struct iovec){buffer, length}, NULL, 1, peer, offset, key,
			  context);
}

static ssize_t write_parts(struct fid_ep *fid, const struct iovec *parts, void **descriptors,
			   size_t count, fi_addr_t peer, uint64_t offset, uint64_t key,
			   void *context)
{
	struct fi_rma_iov place = {offset, SIZE_MAX, key};

	return write_message(fid,
			     &(struct fi_msg_rma){parts, NULL, count, peer, &place, 1, context, 0},
			     default_flags(fid, TRANSMIT));
}

static ssize_t write_buffer(struct fid_ep *fid, const void *buffer, uint64_t data, fi_addr_t peer,
			    struct fi_rma_iov place, void *context, uint64_t flags)
{
	struct iovec part = {(void *)buffer, place.len};

	return write_message(
		fid, &(struct fi_msg_rma){&part, NULL, 1, peer, &place, 1, context, data}, flags);
}

static ssize_t write_plain(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
			   fi_addr_t peer, uint64_t offset, uint64_t key, void *context)
{
	return write_buffer(fid, buffer, 0, peer, (struct fi_rma_iov){offset, length, key}, context,
			    default_flags(fid, TRANSMIT));
}

static ssize_t write_data(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
			  uint64_t data, fi_addr_t peer, uint64_t offset, uint64_t key,
			  void *context)
{
	return write_buffer(fid, buffer, data, peer, (struct fi_rma_iov){offset, length, key},
			    context, default_flags(fid, TRANSMIT) | FI_REMOTE_CQ_DATA);
}

static ssize_t inject(struct fid_ep *fid, const void *buffer, size_t length, fi_addr_t peer,
		      uint64_t offset, uint64_t key)
{
	return write_buffer(fid, buffer, 0, peer, (struct fi_rma_iov){offset, length, key}, NULL,
			    CALL_INJECT);
}

static ssize_t inject_data(struct fid_ep *fid, const void *buffer, size_t length, uint64_t data,
			   fi_addr_t peer, uint64_t offset, uint64_t key)
{
	return write_buffer(fid, buffer, data, peer, (struct fi_rma_iov){offset, length, key}, NULL,
			    CALL_INJECT | FI_REMOTE_CQ_DATA);
}

struct fi_ops_rma rma_ops = {
	.size = sizeof(rma_ops),
	.read = read_plain,
	.readv = read_parts,
	.readmsg = read_message,
	.write = write_plain,
	.writev = write_parts,
	.writemsg = write_message,
	.inject = inject,
	.writedata = write_data,
	.injectdata = inject_data,
};
