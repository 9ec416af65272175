#include "verbs/groups.h"

#include "sys/address.h"
#include "util/siphash.h"
#include "verbs/datagrams.h"
#include "verbs/site.h"

/* The fabric knows nothing of ports, and one queue pair takes the datagrams of all groups. */
static uint64_t id_of(const union cci_ctp_address *group)
{
	union cci_ctp_address v6 = group->any.sa_family == AF_INET ? address_mapped(group) : *group;

	return siphash(&(struct siphash_key){.low = address_port(group)}, &v6.v6.sin6_addr,
		       sizeof(v6.v6.sin6_addr));
}

cci_status_t groups_join(struct peer *peer, union cci_ctp_address *source,
			 const union cci_ctp_address *group)
{
	struct verbs *verbs = peer->verbs;
	union cci_ctp_address joined = *group;

	if (!verbs->has_multicast)
		return core->fail(CCI_ERR_NOT_IMPLEMENTED, "%s has no multicast; use a sock device",
				  verbs->site.device);
	if (!verbs->datagram_receives)
		return core->fail(CCI_ERR_NOT_IMPLEMENTED,
				  "multicast needs datagram_receives above 0");

	cci_status_t status = datagrams_open(verbs);

	if (status != CCI_SUCCESS)
		return status;
	peer->is_group = true;
	peer->route.bytes = verbs->datagrams->bytes;
	peer->route.by_id.key = id_of(group);
	peer->route.remote_id = id_of(group);
	if (rdma_create_id(verbs->manager, &peer->id, peer, RDMA_PS_UDP) != 0 ||
	    rdma_bind_addr(peer->id, &source->any) != 0 ||
	    rdma_join_multicast(peer->id, &joined.any, peer) != 0)
		return fail_to("join the multicast group", errno);
	peer->route.group = joined;
	return CCI_SUCCESS;
}

static int enter(struct peer *peer, const struct rdma_ud_param *answer)
{
	struct route *route = &peer->route;
	struct ibv_ah_attr address = answer->ah_attr;

	route->queue_pair = answer->qp_num;
	route->key = answer->qkey;
	route->group_id = address.grh.dgid;
	route->group_lid = address.dlid;
	if (peer->connection->attribute == CCI_CONN_ATTR_UU_MC_TX) {
		route->address = ibv_create_ah(peer->verbs->domain, &address);
		return route->address ? 0 : errno;
	}

	int error = ibv_attach_mcast(peer->verbs->datagrams->queue_pair, &route->group_id,
				     route->group_lid);

	route->is_attached = !error;
	return error;
}

int groups_take_join(struct peer *peer, const struct rdma_ud_param *answer)
{
	int error = peer->state == PEER_RESOLVING ? enter(peer, answer) : EPROTO;

	if (error) {
		peer->verdict = error == ENOMEM ? CCI_ENOMEM : CCI_EADDRNOTAVAIL;
		return error;
	}
	peer->state = PEER_OPEN;
	datagrams_start(peer);
	core->established(peer->connection, peer->connection->max_message);
	return 0;
}

/* Attaching twice is the same as once, so only the last member detaches. */
static void detach(struct peer *peer)
{
	struct route *route = &peer->route;

	route->is_attached = false;
	LIST_FOR_EACH (node, &peer->verbs->peers) {
		const struct route *other = &CONTAINER_OF(node, struct peer, member)->route;

		if (other->is_attached && memcmp(other->group_id.raw, route->group_id.raw,
						 sizeof(route->group_id.raw)) == 0)
			return;
	}
	(void)ibv_detach_mcast(peer->verbs->datagrams->queue_pair, &route->group_id,
			       route->group_lid);
}

void groups_leave(struct peer *peer)
{
	struct route *route = &peer->route;

	if (route->is_attached)
		detach(peer);
	if (route->group.any.sa_family)
		(void)rdma_leave_multicast(peer->id, &route->group.any);
	route->group.any.sa_family = AF_UNSPEC;
}
