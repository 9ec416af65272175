/* The forms of fi_tsend and fi_trecv. */
#include "libfabric/calls.h"

static ssize_t receive_message(struct fid_ep *fid, const struct fi_msg_tagged *message,
			       uint64_t flags)
{
	struct call call = {
		.kind = FI_TAGGED | FI_RECV,
		.flags = flags,
		.peer = message->addr,
		.context = message->context,
		.op = {.parts = message->msg_iov, .tag = message->tag, .ignore = message->ignore}};

	return call_receive(fid, &call, message->iov_count);
}

static ssize_t receive_parts(struct fid_ep *fid, const struct iovec *parts, void **descriptors,
			     size_t count, fi_addr_t peer, uint64_t tag, uint64_t ignore,
			     void *context)
{
	return receive_message(fid,
			       &(struct fi_msg_tagged){.msg_iov = parts,
						       .iov_count = count,
						       .addr = peer,
						       .tag = tag,
						       .ignore = ignore,
						       .context = context},
			       default_flags(fid, RECEIVE) & ~FI_MULTI_RECV);
}

static ssize_t receive(struct fid_ep *fid, void *buffer, size_t length, void *descriptor,
		       fi_addr_t peer, uint64_t tag, uint64_t ignore, void *context)
{
	return receive_parts(fid, &(struct iovec){buffer, length}, NULL, 1, peer, tag, ignore,
			     context);
}

static ssize_t send_message(struct fid_ep *fid, const struct fi_msg_tagged *message, uint64_t flags)
{
	struct call call = {.kind = FI_TAGGED | FI_SEND,
			    .flags = flags,
			    .peer = message->addr,
			    .context = message->context,
			    .op = {.kind = CCI_OP_SEND,
				   .parts = message->msg_iov,
				   .tag = message->tag,
				   .data = message->data}};

	return call_transmit(fid, &call, message->iov_count);
}

static ssize_t send_parts(struct fid_ep *fid, const struct iovec *parts, void **descriptors,
			  size_t count, fi_addr_t peer, uint64_t tag, void *context)
{
	return send_message(fid,
			    &(struct fi_msg_tagged){.msg_iov = parts,
						    .iov_count = count,
						    .addr = peer,
						    .tag = tag,
						    .context = context},
			    default_flags(fid, TRANSMIT));
}

static ssize_t send_buffer(struct fid_ep *fid, const void *buffer, size_t length, uint64_t data,
			   fi_addr_t peer, uint64_t tag, void *context, uint64_t flags)
{
	struct iovec part = {(void *)buffer, length};

	return send_message(fid,
			    &(struct fi_msg_tagged){.msg_iov = &part,
						    .iov_count = 1,
						    .addr = peer,
						    .tag = tag,
						    .context = context,
						    .data = data},
			    flags);
}

static ssize_t send_plain(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
			  fi_addr_t peer, uint64_t tag, void *context)
{
	return send_buffer(fid, buffer, length, 0, peer, tag, context,
			   default_flags(fid, TRANSMIT));
}

static ssize_t send_data(struct fid_ep *fid, const void *buffer, size_t length, void *descriptor,
			 uint64_t data, fi_addr_t peer, uint64_t tag, void *context)
{
	return send_buffer(fid, buffer, length, data, peer, tag, context,
			   default_flags(fid, TRANSMIT) | FI_REMOTE_CQ_DATA);
}

static ssize_t inject(struct fid_ep *fid, const void *buffer, size_t length, fi_addr_t peer,
		      uint64_t tag)
{
	return send_buffer(fid, buffer, length, 0, peer, tag, NULL, CALL_INJECT);
}

static ssize_t inject_data(struct fid_ep *fid, const void *buffer, size_t length, uint64_t data,
			   fi_addr_t peer, uint64_t tag)
{
	return send_buffer(fid, buffer, length, data, peer, tag, NULL,
			   CALL_INJECT | FI_REMOTE_CQ_DATA);
}

struct fi_ops_tagged tagged_ops = {
	.size = sizeof(tagged_ops),
	.recv = receive,
	.recvv = receive_parts,
	.recvmsg = receive_message,
	.send = send_plain,
	.sendv = send_parts,
	.sendmsg = send_message,
	.inject = inject,
	.senddata = send_data,
	.injectdata = inject_data,
};
