#include "sm/fetch.h"

#include "sm/order.h"

/*
 * The token is read in the same call, and so from the same process, as the bytes: a pid may have
 * passed to another process since the kernel gave it.
 */
static bool read_peer(const struct pipe *pipe, uint8_t *destination, uint64_t address,
		      uint32_t length)
{
	uint64_t token = 0;
	const struct iovec ours[] = {{&token, sizeof(token)}, {destination, length}};
	const struct iovec theirs[] = {{(void *)(uintptr_t)pipe->peer_token_address, sizeof(token)},
				       {(void *)(uintptr_t)address, length}};
	ssize_t count = process_vm_readv(pipe->peer_pid, ours, 2, theirs, 2, 0);

	return count == (ssize_t)(sizeof(token) + length) && token == pipe->peer_token;
}

static void set_fetching(struct pipe *pipe, bool fetches)
{
	if (!fetches)
		pipe->peer_pid = 0;
	atomic_store_explicit(&pipe->in.ring->fetches, fetches, memory_order_relaxed);
	core->log(CCI_CTP_LOG_CONN, "a peer's RMA data comes %s",
		  fetches ? "in one copy" : "through the ring");
}

void fetch_probe(struct pipe *pipe, uint64_t token, uint64_t token_address)
{
	pipe->peer_token = token;
	pipe->peer_token_address = token_address;
	set_fetching(pipe, pipe->peer_pid > 0 && token && read_peer(pipe, NULL, 0, 0));
}

static bool epoch_holds(const struct pipe *pipe, uint32_t epoch)
{
	ORDER_FENCE();
	return atomic_load_explicit(&pipe->out.ring->epoch, memory_order_relaxed) == epoch;
}

bool fetch_loan(struct pipe *pipe, uint8_t *destination, uint64_t address, uint32_t length,
		uint32_t epoch)
{
	if (!pipe->peer_pid || !epoch_holds(pipe, epoch))
		return false;

	bool is_read = read_peer(pipe, destination, address, length);

	pipe->has_fetched = true;
	if (!epoch_holds(pipe, epoch))
		return false;
	/* The right has gone, or the peer lends memory of a kind that the kernel will not read. */
	if (!is_read)
		set_fetching(pipe, false);
	return is_read;
}

void fetch_recall(struct pipe *pipe)
{
	atomic_store_explicit(&pipe->in.ring->epoch, ++pipe->connection->fetch_epoch,
			      memory_order_relaxed);
	ORDER_FENCE();
}
