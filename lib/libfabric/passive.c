#include "libfabric/passive.h"

#include "libfabric/ep.h"
#include "libfabric/eq.h"
#include "libfabric/info.h"
#include "util/readiness.h"
#include "util/stdio_guard.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum {
	DEFAULT_BACKLOG = 1024
};

struct passive {
	struct fid_pep fid;
	struct fabric *fabric;
	struct fi_info *info;
	struct eq *eq;
	union name name;
	cci_endpoint_t *endpoint; /* NULL until its name is needed */
	int handle, stop_fd;
	bool is_listening;
	pthread_t thread;

	struct list member;
	struct list invitations;
	uint32_t waiting, backlog;
};

struct invitation {
	struct fid fid;
	struct list member;
	struct passive *passive;      /* NULL once that is closed */
	cci_connection_t *connection; /* NULL while it is being accepted */
	bool is_taken;
	union name peer;
	size_t data_length;
	uint8_t data[CM_DATA_BYTES];
};

/* For all invitations and their lists, since one can outlive its passive endpoint. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list passives = {&passives, &passives};

static struct fi_ops invitation_ops =
	FID_OPS(REFUSED(fi_ops, close), REFUSED(fi_ops, bind), REFUSED(fi_ops, control));

static void forget(struct invitation *invitation)
{
	if (invitation->passive)
		invitation->passive->waiting--;
	list_remove(&invitation->member);
	free(invitation);
}

static bool answer_locked(struct invitation *invitation, const struct greeting *answer)
{
	uint8_t bytes[GREETING_MAX_BYTES];
	bool is_sent = false;

	if (invitation->passive) {
		uint32_t length =
			greeting_write(&invitation->passive->fabric->naming, answer, bytes);

		is_sent = cci_send(invitation->connection, bytes, length, NULL, CCI_FLAG_SILENT) ==
			  CCI_SUCCESS;
		(void)cci_disconnect(invitation->connection);
	}
	forget(invitation);
	return is_sent;
}

bool invitation_answer(struct invitation *invitation, const struct greeting *answer)
{
	pthread_mutex_lock(&lock);

	bool is_sent = answer_locked(invitation, answer);

	pthread_mutex_unlock(&lock);
	return is_sent;
}

/* The handle is only compared, since the program's info may have outlived the request. */
static struct invitation *find(const struct passive *passive, const struct fid *handle)
{
	LIST_FOR_EACH (node, &passive->invitations) {
		struct invitation *invitation = CONTAINER_OF(node, struct invitation, member);

		if (&invitation->fid == handle && invitation->connection)
			return invitation;
	}
	return NULL;
}

int invitation_take(const struct fid *handle, struct invitation **taken, union name *peer)
{
	int result = -FI_EINVAL;

	pthread_mutex_lock(&lock);
	LIST_FOR_EACH (node, &passives) {
		const struct passive *passive = CONTAINER_OF(node, struct passive, member);
		struct invitation *invitation = find(passive, handle);

		if (handle == &passive->fid.fid) {
			result = -FI_ENOSYS;
		} else if (invitation && !invitation->is_taken) {
			invitation->is_taken = true;
			*taken = invitation;
			*peer = invitation->peer;
			result = 0;
		}
	}
	pthread_mutex_unlock(&lock);
	return result;
}

/* The library's connection is accepted at once, so that the program may take its time. */
static void on_request(struct passive *passive, cci_event_t *event)
{
	struct greeting ask;
	bool is_welcome = passive->is_listening && passive->waiting < passive->backlog &&
			  event->request.attribute == CCI_CONN_ATTR_RO &&
			  greeting_read(&passive->fabric->naming, event->request.data_ptr,
					event->request.data_len, &ask) &&
			  ask.kind == GREETING_ASK;
	struct invitation *invitation = is_welcome ? calloc(1, sizeof(*invitation)) : NULL;

	if (!invitation || cci_accept(event, invitation) != CCI_SUCCESS) {
		free(invitation);
		(void)cci_reject(event);
		return;
	}
	invitation->fid = (struct fid){FI_CLASS_CONNREQ, NULL, &invitation_ops};
	invitation->passive = passive;
	invitation->peer = ask.name;
	invitation->data_length = ask.data_length;
	memcpy(invitation->data, ask.data, ask.data_length);
	list_append(&passive->invitations, &invitation->member);
	passive->waiting++;
}

static void on_accepted(struct passive *passive, const cci_event_accept_t *event)
{
	const struct naming *naming = &passive->fabric->naming;
	struct invitation *invitation = event->context;

	if (event->status != CCI_SUCCESS) {
		forget(invitation);
		return;
	}

	struct fi_info *info = fi_dupinfo(passive->info);

	invitation->connection = event->connection;
	if (!info ||
	    !info_set_address(naming, &passive->name, &info->src_addr, &info->src_addrlen) ||
	    !info_set_address(naming, &invitation->peer, &info->dest_addr, &info->dest_addrlen)) {
		fi_freeinfo(info);
		(void)answer_locked(invitation, &(struct greeting){.kind = GREETING_REFUSE});
		return;
	}
	info->handle = &invitation->fid;
	eq_add_connection_event(passive->eq, FI_CONNREQ, &passive->fid.fid, info, invitation->data,
				invitation->data_length);
}

static void *listen_until_stopped(void *argument)
{
	struct passive *passive = argument;
	struct pollfd fds[] = {{passive->stop_fd, POLLIN, 0}, {passive->handle, POLLIN, 0}};
	cci_event_t *event = NULL;

	while (wait_readable(fds, count_of(fds), NULL) < 0 || !fds[0].revents) {
		if (cci_get_event(passive->endpoint, &event) != CCI_SUCCESS)
			continue;
		pthread_mutex_lock(&lock);
		if (event->type == CCI_EVENT_CONNECT_REQUEST)
			on_request(passive, event);
		else if (event->type == CCI_EVENT_ACCEPT)
			on_accepted(passive, &event->accept);
		pthread_mutex_unlock(&lock);
		(void)cci_return_event(event);
	}
	return NULL;
}

static int take_address(struct passive *passive)
{
	const struct naming *naming = &passive->fabric->naming;
	char *uri = NULL;

	if (passive->endpoint)
		return 0;

	int result = port_open_endpoint(naming, &passive->name, 0, 0, &passive->endpoint,
					&passive->handle);

	if (result)
		return result;
	if (cci_get_opt(passive->endpoint, CCI_OPT_ENDPT_URI, &uri) != CCI_SUCCESS ||
	    !name_from_uri(naming, uri, 0, &passive->name))
		result = -FI_EADDRNOTAVAIL;
	free(uri);
	if (!result)
		result = provider_start_thread(&passive->thread, listen_until_stopped, passive);
	if (result) {
		(void)cci_destroy_endpoint(passive->endpoint);
		passive->endpoint = NULL;
	}
	return result;
}

static int start_listening(struct fid_pep *fid)
{
	struct passive *passive = (struct passive *)fid;
	int result = passive->eq ? take_address(passive) : -FI_ENOEQ;

	pthread_mutex_lock(&lock);
	passive->is_listening = !result;
	pthread_mutex_unlock(&lock);
	return result;
}

static int get_name(fid_t fid, void *buffer, size_t *length)
{
	struct passive *passive = (struct passive *)fid;
	int result = take_address(passive);

	return result ? result
		      : name_hand_over(&passive->fabric->naming, &passive->name, buffer, length);
}

static int set_name(fid_t fid, void *bytes, size_t length)
{
	struct passive *passive = (struct passive *)fid;
	const struct naming *naming = &passive->fabric->naming;
	union name name;

	if (naming->format == TEXT_FORMAT)
		return -FI_ENOSYS;
	if (passive->endpoint)
		return -FI_EOPBADSTATE;
	if (!name_read(naming, bytes, length, &name))
		return -FI_EINVAL;

	const union name earlier = passive->name;

	passive->name = name;

	int result = take_address(passive);

	if (result)
		passive->name = earlier;
	return result;
}

static int reject(struct fid_pep *fid, fid_t handle, const void *data, size_t length)
{
	const struct greeting refusal = {
		.kind = GREETING_REFUSE, .data = data, .data_length = length};
	int result = -FI_EINVAL;

	pthread_mutex_lock(&lock);

	struct invitation *invitation = find((struct passive *)fid, handle);

	if (invitation)
		result = invitation->is_taken ? -FI_EBUSY : 0;
	if (!result)
		(void)answer_locked(invitation, &refusal);
	pthread_mutex_unlock(&lock);
	return result;
}

static int get_option(fid_t fid, int level, int name, void *value, size_t *length)
{
	return level == FI_OPT_ENDPOINT && name == FI_OPT_CM_DATA_SIZE
		       ? ep_give_size(CM_DATA_BYTES, value, length)
		       : -FI_ENOPROTOOPT;
}

static int bind_passive(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct passive *passive = (struct passive *)fid;

	if (!other || other->fclass != FI_CLASS_EQ || passive->eq)
		return -FI_EINVAL;
	passive->eq = (struct eq *)other;
	atomic_fetch_add(&passive->eq->users, 1);
	return 0;
}

static int control(struct fid *fid, int command, void *argument)
{
	if (command != FI_BACKLOG)
		return -FI_ENOSYS;
	if (!argument || *(int *)argument < 1)
		return -FI_EINVAL;
	pthread_mutex_lock(&lock);
	((struct passive *)fid)->backlog = (uint32_t) * (int *)argument;
	pthread_mutex_unlock(&lock);
	return 0;
}

static int close_passive(struct fid *fid)
{
	struct passive *passive = (struct passive *)fid;

	if (passive->endpoint) {
		(void)eventfd_write(passive->stop_fd, 1);
		pthread_join(passive->thread, NULL);
	}
	pthread_mutex_lock(&lock);
	list_remove(&passive->member);
	LIST_FOR_EACH (node, &passive->invitations) {
		struct invitation *invitation = CONTAINER_OF(node, struct invitation, member);

		list_remove(node);
		invitation->passive = NULL;
		if (!invitation->is_taken)
			free(invitation);
	}
	pthread_mutex_unlock(&lock);
	if (passive->endpoint)
		(void)cci_destroy_endpoint(passive->endpoint);
	if (passive->eq) {
		eq_forget(passive->eq, fid);
		atomic_fetch_sub(&passive->eq->users, 1);
	}
	if (passive->stop_fd >= 0)
		(void)close(passive->stop_fd);
	atomic_fetch_sub(&passive->fabric->users, 1);
	fi_freeinfo(passive->info);
	free(passive);
	return 0;
}

static struct fi_ops fid_ops =
	FID_OPS(.close = close_passive, .bind = bind_passive, .control = control);

static struct fi_ops_ep passive_ops = {
	.size = sizeof(struct fi_ops_ep),
	REFUSED(fi_ops_ep, cancel),
	.getopt = get_option,
	REFUSED(fi_ops_ep, setopt),
	REFUSED(fi_ops_ep, tx_ctx),
	REFUSED(fi_ops_ep, rx_ctx),
	REFUSED(fi_ops_ep, rx_size_left),
	REFUSED(fi_ops_ep, tx_size_left),
};

static struct fi_ops_cm listening_ops = {
	.size = sizeof(struct fi_ops_cm),
	.setname = set_name,
	.getname = get_name,
	REFUSED(fi_ops_cm, getpeer),
	REFUSED(fi_ops_cm, connect),
	.listen = start_listening,
	REFUSED(fi_ops_cm, accept),
	.reject = reject,
	REFUSED(fi_ops_cm, shutdown),
	REFUSED(fi_ops_cm, join),
};

int passive_open(struct fid_fabric *fabric, struct fi_info *info, struct fid_pep **made,
		 void *context)
{
	struct fabric *owner = (struct fabric *)fabric;
	union name name = owner->naming.own;

	if (!offer_covers(info) || info->ep_attr->type != FI_EP_MSG ||
	    (info->src_addr &&
	     !name_read(&owner->naming, info->src_addr, info->src_addrlen, &name)))
		return -FI_EINVAL;

	struct passive *passive = malloc(sizeof(*passive));

	if (!passive)
		return -FI_ENOMEM;
	*passive = (struct passive){
		.fid = {{FI_CLASS_PEP, context, &fid_ops}, &passive_ops, &listening_ops},
		.fabric = owner,
		.info = fi_dupinfo(info),
		.name = name,
		.stop_fd = NEW_DESCRIPTOR(eventfd(0, EFD_CLOEXEC)),
		.backlog = DEFAULT_BACKLOG};
	list_init(&passive->invitations);
	atomic_fetch_add(&owner->users, 1);
	if (!passive->info || passive->stop_fd < 0) {
		(void)close_passive(&passive->fid.fid);
		return -FI_ENOMEM;
	}
	pthread_mutex_lock(&lock);
	list_append(&passives, &passive->member);
	pthread_mutex_unlock(&lock);
	*made = &passive->fid;
	return 0;
}
