/* UCX's tagged messages. */
#include <string.h>
#include <ucp/api/ucp.h>

#include "tagger.h"

struct tagger {
	ucp_worker_h worker;
	ucp_ep_h endpoints[LINK_MAX_PEERS];
};

static void require(ucs_status_t status, const char *action)
{
	if (status != UCS_OK)
		errx(EXIT_FAILURE, "cannot %s: %s", action, ucs_status_string(status));
}

struct tagger *tagger_open(const struct link_spec *spec, struct link_name *name)
{
	struct tagger *tagger = link_allocate(sizeof(*tagger));
	const ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES,
				       .features = UCP_FEATURE_TAG |
						   (spec->sleeps ? UCP_FEATURE_WAKEUP : 0)};
	const ucp_worker_params_t threads = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
					     .thread_mode = UCS_THREAD_MODE_SERIALIZED};
	ucp_context_h context = NULL;
	ucp_address_t *address = NULL;
	size_t length = 0;

	require(ucp_init(&features, NULL, &context), "start UCX");
	require(ucp_worker_create(context, &threads, &tagger->worker), "create a worker");
	require(ucp_worker_get_address(tagger->worker, &address, &length), "get the address");
	require(length > sizeof(name->bytes) ? UCS_ERR_BUFFER_TOO_SMALL : UCS_OK,
		"tell the address");
	memcpy(name->bytes, address, length);
	ucp_worker_release_address(tagger->worker, address);
	return tagger;
}

void tagger_join(struct tagger *tagger, uint32_t peer, const struct link_name *name)
{
	const ucp_ep_params_t remote = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
					.address = (const ucp_address_t *)name->bytes};

	require(ucp_ep_create(tagger->worker, &remote, &tagger->endpoints[peer]), "connect");
}

static void on_sent(void *handle, ucs_status_t status, void *context)
{
	require(status, "complete");
	((struct request *)context)->is_busy = false;
	ucp_request_free(handle);
}

static void on_received(void *handle, ucs_status_t status, const ucp_tag_recv_info_t *info,
			void *context)
{
	struct request *request = context;

	request->tag = info->sender_tag;
	request->length = info->length;
	on_sent(handle, status, context);
}

static bool begun(ucs_status_ptr_t result)
{
	require(UCS_PTR_IS_ERR(result) ? UCS_PTR_STATUS(result) : UCS_OK, "post");
	return true;
}

bool tagger_send(struct tagger *tagger, uint32_t peer, uint64_t tag, const void *data,
		 size_t length, struct request *request)
{
	const ucp_request_param_t completion = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
								UCP_OP_ATTR_FIELD_USER_DATA,
						.cb.send = on_sent,
						.user_data = request};
	ucs_status_ptr_t result =
		ucp_tag_send_nbx(tagger->endpoints[peer], data, length, tag, &completion);

	if (!result)
		request->is_busy = false;
	return begun(result);
}

bool tagger_receive(struct tagger *tagger, void *buffer, size_t length, struct request *request)
{
	const ucp_request_param_t completion = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
								UCP_OP_ATTR_FIELD_USER_DATA |
								UCP_OP_ATTR_FLAG_NO_IMM_CMPL,
						.cb.recv = on_received,
						.user_data = request};

	return begun(ucp_tag_recv_nbx(tagger->worker, buffer, length, 0, 0, &completion));
}

void tagger_progress(struct tagger *tagger, struct request *awaited, bool sleeps)
{
	if (!ucp_worker_progress(tagger->worker) && sleeps && awaited && awaited->is_busy)
		require(ucp_worker_wait(tagger->worker), "wait");
}
