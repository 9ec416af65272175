/* cci_post, with an address vector. */
#include <stdio.h>

#include "port.h"
#include "tagger.h"

struct tagger {
	struct port port;
	cci_address_t addresses[LINK_MAX_PEERS];
};

struct tagger *tagger_open(const struct link_spec *spec, struct link_name *name)
{
	struct tagger *tagger = link_allocate(sizeof(*tagger));

	(void)spec;
	require(cci_create_endpoint(site_open(NULL, NULL).device, CCI_ENDPOINT_ADDRESSES,
				    &tagger->port.endpoint, NULL),
		"create an endpoint");
	require(cci_set_opt(tagger->port.endpoint, CCI_OPT_ENDPT_NOTICES,
			    &(uint32_t){CCI_NOTICE_ROOM}),
		"ask for notices");

	char *uri = port_uri(tagger->port);

	snprintf(name->bytes, sizeof(name->bytes), "%s", uri);
	free(uri);
	return tagger;
}

void tagger_join(struct tagger *tagger, uint32_t peer, const struct link_name *name)
{
	require(cci_address_insert(tagger->port.endpoint, name->bytes, &tagger->addresses[peer]),
		"insert an address");
}

static bool post(struct tagger *tagger, const cci_op_t *op)
{
	int status = cci_post(tagger->port.endpoint, op);

	if (status != CCI_ENOBUFS)
		require(status, "post");
	return status == CCI_SUCCESS;
}

bool tagger_send(struct tagger *tagger, uint32_t peer, uint64_t tag, const void *data,
		 size_t length, struct request *request)
{
	request->is_busy = length > CCI_OP_EAGER_BYTES;
	return post(tagger,
		    &(cci_op_t){.size = sizeof(cci_op_t),
				.kind = CCI_OP_SEND,
				.flags = request->is_busy ? 0 : CCI_FLAG_AT_REUSE | CCI_FLAG_SILENT,
				.address = tagger->addresses[peer],
				.context = request,
				.parts = &(struct iovec){(void *)data, length},
				.part_count = 1,
				.tag = tag});
}

bool tagger_receive(struct tagger *tagger, void *buffer, size_t length, struct request *request)
{
	return post(tagger, &(cci_op_t){.size = sizeof(cci_op_t),
					.kind = CCI_OP_RECV,
					.context = request,
					.parts = &(struct iovec){buffer, length},
					.part_count = 1,
					.ignore = UINT64_MAX});
}

void tagger_progress(struct tagger *tagger, struct request *awaited, bool sleeps)
{
	cci_event_t *event = NULL;

	(void)awaited;
	if (sleeps)
		require(cci_wait_event(tagger->port.endpoint, &event, NULL), "wait");
	else if (!(event = port_poll(tagger->port)))
		return;
	if (event->type != CCI_EVENT_ROOM) {
		struct request *request = event->send.context;

		require((int)event->send.status, "complete");
		request->is_busy = false;
		if (event->type == CCI_EVENT_MATCH) {
			const cci_details_t details = event_details(event);

			request->tag = details.tag;
			request->length = details.length;
		}
	}
	require(cci_return_event(event), "return an event");
}
