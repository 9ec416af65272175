#include "core/auto/links.h"

#include "sys/address.h"
#include "sys/error.h"
#include "sys/identity.h"
#include "sys/log.h"

#include <inttypes.h>

#define SM_PREFIX "sm://"

enum {
	PORT_TRIES = 32,
	SM_NAME_BYTES = 80
};

/* The one who holds an address and a port on a host holds this name too. */
static bool make_sm_name(char name[SM_NAME_BYTES], uint64_t host_id,
			 const union cci_ctp_address *address, uint16_t port)
{
	union cci_ctp_address plain = address_unmapped(address);
	char text[ADDRESS_TEXT_BYTES];

	(void)snprintf(name, SM_NAME_BYTES, "%016" PRIx64 "-%s-%u", host_id,
		       address_format(&plain, text), port);
	/* Two links of a host can have the same link-local address. */
	return host_id && !address_is_link_local(&plain);
}

static void copy_sm_directory(char directory[CCI_CTP_URI_BYTES], const struct link *sm)
{
	const char *start = sm->ctp.uri + strlen(SM_PREFIX);

	(void)snprintf(directory, CCI_CTP_URI_BYTES, "%.*s",
		       (int)(strrchr(sm->ctp.uri, '/') - start), start);
}

static cci_status_t open_member(struct endpoint *endpoint, enum member member,
				struct cci_ctp_binding binding, uint16_t port)
{
	const struct device_part *part = &endpoint->device->parts[member];

	binding.values = part->values;
	address_set_port(&binding.address, port);
	return link_open(endpoint, part->transport, &binding);
}

/* Gives the port that sock and tcp share. */
static cci_status_t open_network(struct endpoint *endpoint, const struct cci_ctp_binding *binding,
				 uint16_t *port)
{
	*port = address_port(&binding->address);
	for (enum member member = MEMBER_SOCK; member <= MEMBER_TCP; member++) {
		if (!endpoint->device->parts[member].transport)
			continue;

		cci_status_t status = open_member(endpoint, member, *binding, *port);

		if (status != CCI_SUCCESS)
			return status;
		*port = endpoint->links[0].ctp.port;
	}
	return CCI_SUCCESS;
}

/* The endpoint works without it, but more slowly. */
static struct link *keep_optional(struct endpoint *endpoint, enum member member,
				  cci_status_t status)
{
	if (status != CCI_SUCCESS) {
		log_write(CCI_CTP_LOG_WARN, "device %s goes without %s: %s",
			  endpoint->device->public.name, member_name(member), error_last());
		return NULL;
	}
	endpoint->links[endpoint->link_count - 1].is_optional = true;
	return &endpoint->links[endpoint->link_count - 1];
}

static void open_verbs(struct endpoint *endpoint, struct cci_ctp_binding binding, uint16_t port,
		       struct query *query)
{
	const struct device_part *part = &endpoint->device->parts[MEMBER_VERBS];
	struct cci_ctp_facts facts = {0};

	binding.values = part->values;
	if (!part->transport || (part->transport->describe &&
				 part->transport->describe(&binding, &facts) != CCI_SUCCESS))
		return;

	cci_status_t status = open_member(endpoint, MEMBER_VERBS, binding, port);

	/* iWARP's ports are TCP's. */
	if (status == CCI_EBUSY)
		status = open_member(endpoint, MEMBER_VERBS, binding, 0);

	const struct link *link = keep_optional(endpoint, MEMBER_VERBS, status);

	query->verbs_port = link ? link->ctp.port : 0;
}

static void open_sm(struct endpoint *endpoint, const struct endpoint_plan *plan, uint16_t port,
		    struct query *query)
{
	struct identity identity = identity_read();
	struct cci_ctp_binding binding = plan->binding;
	char name[SM_NAME_BYTES];

	endpoint->host_id = identity_host_id(&identity);
	if (!endpoint->device->parts[MEMBER_SM].transport ||
	    !make_sm_name(name, endpoint->host_id, &plan->advertised, port))
		return;
	binding.service = name;

	const struct link *link =
		keep_optional(endpoint, MEMBER_SM, open_member(endpoint, MEMBER_SM, binding, 0));

	if (link) {
		query->host_id = endpoint->host_id;
		copy_sm_directory(query->sm_directory, link);
	}
}

cci_status_t auto_open_links(struct endpoint *endpoint, const struct endpoint_plan *plan)
{
	bool takes_any_port = address_port(&plan->binding.address) == 0;
	struct error_memo earlier = error_save();
	struct query query = {0};
	uint16_t port = 0;
	cci_status_t status = open_network(endpoint, &plan->binding, &port);

	for (int i = 1; i < PORT_TRIES && status == CCI_EBUSY && takes_any_port; i++) {
		links_close(endpoint);
		status = open_network(endpoint, &plan->binding, &port);
	}
	if (status != CCI_SUCCESS)
		return status;
	open_verbs(endpoint, plan->binding, port, &query);
	open_sm(endpoint, plan, port, &query);
	uri_format(endpoint->uri, AUTO_SCHEME, &plan->advertised, port);
	query_append(endpoint->uri, &query);
	error_restore(&earlier);
	return CCI_SUCCESS;
}

/* With no word of the peer's host, its name is looked for here, where only a neighbour has one. */
static bool name_sm_peer(const struct link *sm, const union cci_ctp_address *peer,
			 const struct query *query, char path[CCI_CTP_URI_BYTES])
{
	uint64_t host_id = sm->endpoint->host_id;
	char own_directory[CCI_CTP_URI_BYTES];
	char name[SM_NAME_BYTES];

	if ((query->host_id && query->host_id != host_id) ||
	    !make_sm_name(name, host_id, peer, address_port(peer)))
		return false;
	copy_sm_directory(own_directory, sm);
	return snprintf(path, CCI_CTP_URI_BYTES, "%s/%s",
			query->sm_directory[0] ? query->sm_directory : own_directory,
			name) < CCI_CTP_URI_BYTES;
}

void auto_add_routes(struct endpoint *endpoint, const union cci_ctp_address *peer,
		     const struct query *query, struct connect_call *call)
{
	/* A second look at sock adds an eighth. tcp's allows for one lost SYN. */
	static const uint64_t patience_ns[MEMBER_COUNT] = {2 * SECOND, 2 * SECOND,
							   224 * MILLISECOND, 2 * SECOND};

	for (enum member member = MEMBER_SM; member < MEMBER_COUNT; member++) {
		struct route route = {link_named(endpoint, member_name(member)), *peer,
				      patience_ns[member]};

		if (!route.link || (call->attribute > CCI_CONN_ATTR_UU && member != MEMBER_SOCK) ||
		    (member == MEMBER_SM &&
		     !name_sm_peer(route.link, peer, query, call->ways.peer_name)) ||
		    (member == MEMBER_VERBS && !query->verbs_port))
			continue;
		if (member == MEMBER_VERBS)
			address_set_port(&route.peer, query->verbs_port);
		call->ways.routes[call->ways.count++] = route;
	}
}
