#include "preload/meeting.h"

#include "preload/clock.h"
#include "preload/descriptors.h"
#include "preload/interest.h"
#include "preload/keeper.h"
#include "preload/kernel.h"
#include "preload/link.h"
#include "preload/own.h"
#include "preload/rendezvous.h"
#include "preload/rules.h"
#include "preload/services.h"
#include "preload/watch.h"
#include "util/bytes.h"

#include <link.h>

#define PATIENCE_NS (10 * SECOND)
#define REPEAT_NS (50 * MILLISECOND)
/* One that has waited this long makes way for a newcomer. */
#define STALE_NS SECOND

enum {
	MAX_WAITING = 256,
	/* The work between two looks doubles up to 2 to this power. */
	MAX_LOOK_SHIFT = 8,
	MAX_TRY_SHIFT = 30,
	WORK_AFTER_FORK = 8,
	REQUEST_BYTES = 1 + sizeof(struct siphash_key)
};

static struct list waiting = {&waiting, &waiting};
static struct list offered = {&offered, &offered};
static uint32_t waiting_count;

static struct socket *socket_meeting_at(struct list *member)
{
	return CONTAINER_OF(member, struct socket, meeting.member);
}

static const struct rendezvous *rendezvous_of(const struct meeting *meeting)
{
	return meeting->path == PATH_SM ? &rendezvous_near : &rendezvous_far;
}

static void set_stage(struct meeting *meeting, enum meeting_stage stage)
{
	waiting_count -= meeting->stage == MEETING_WAITING;
	waiting_count += stage == MEETING_WAITING;
	meeting->stage = stage;
	list_remove(&meeting->member);
	if (stage == MEETING_WAITING || stage == MEETING_OFFERED)
		list_append(stage == MEETING_WAITING ? &waiting : &offered, &meeting->member);
}

void meeting_abandon(struct socket *socket)
{
	set_stage(&socket->meeting, MEETING_IDLE);
	socket->meeting.next_ns = 0;
}

static void close_channel(struct meeting *meeting)
{
	if (meeting->stage > MEETING_WAITING)
		watch_forget(meeting->channel);
	own_close(&meeting->channel);
}

void meeting_end(struct socket *socket)
{
	if (socket->meeting.stage == MEETING_IDLE)
		return;
	close_channel(&socket->meeting);
	meeting_abandon(socket);
}

void meeting_postpone(struct socket *socket)
{
	socket->next_try = socket->is_pinned
				   ? NEVER
				   : socket->work + ((uint64_t)rules.move_after
						     << min_u32(socket->tries++, MAX_TRY_SHIFT));
}

/* A fork says nothing against the connection. If the peer has asked, the peer sets the pace. */
void meeting_plan_return(struct socket *socket)
{
	const struct stream *stream = &socket->stream;

	if (stream->has_moved)
		socket->tries = 0;
	if (stream->has_moved && !socket->is_pinned && (stream->fork_ns || stream->got_leave))
		socket->next_try = socket->work + min_u32(rules.move_after, WORK_AFTER_FORK);
	else
		meeting_postpone(socket);
}

static bool make_room(void)
{
	if (waiting_count < MAX_WAITING && own_have_room())
		return true;
	if (!waiting_count ||
	    now_ns() - socket_meeting_at(waiting.next)->meeting.since_ns < STALE_NS)
		return false;

	struct socket *oldest = socket_meeting_at(waiting.next);

	meeting_end(oldest);
	meeting_postpone(oldest);
	return true;
}

/* With it, any socket may be given to the kernel at any time. */
static int is_liburing(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	return strstr(object->dlpi_name, "/liburing") != NULL;
}

static enum outcome begin(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;
	int fd = socket->entry.fd;

	*meeting = (struct meeting){.channel = -1, .since_ns = now_ns()};
	if (!make_room())
		return OUTCOME_FAILED;
	if (shim_is_on && ends_of(fd, &meeting->ends) && kernel_can_let_go(fd) &&
	    !dl_iterate_phdr(is_liburing, NULL))
		meeting->path = rules_choose(&meeting->ends,
					     neighbour_find(&meeting->ends, &meeting->peer_inode));
	socket->is_pinned = meeting->path == PATH_TCP;
	if (socket->is_pinned || (meeting->path == PATH_SM && !meeting->peer_inode))
		return OUTCOME_FAILED;
	set_stage(meeting, MEETING_WAITING);
	return rendezvous_of(meeting)->open(socket);
}

static bool join(struct socket *socket, const char *uri)
{
	struct meeting *meeting = &socket->meeting;
	const struct timeval timeout = {PATIENCE_NS / SECOND, 0};
	const char *scheme = path_name(meeting->path);
	uint8_t request[REQUEST_BYTES];
	struct writer writer = writer_of(request, sizeof(request));

	write_u8(&writer, LINK_VERSION);
	write_u64(&writer, meeting->ticket.low);
	write_u64(&writer, meeting->ticket.high);
	return strncmp(uri, scheme, strlen(scheme)) == 0 &&
	       cci_connect(meeting->carrier->endpoint, uri, request, sizeof(request),
			   CCI_CONN_ATTR_RO, socket, 0, &timeout) == CCI_SUCCESS;
}

/*
 * On one host, a connect would keep trying a peer that has gone, and we hold its socket open
 * meanwhile. The peer closes the channel when it goes, or else only after our connect has ended.
 */
static bool listens_while_joining(const struct meeting *meeting)
{
	return meeting->path == PATH_SM && !meeting->offers;
}

static void await_link(struct socket *socket)
{
	socket->expects_event = true;
	if (!listens_while_joining(&socket->meeting))
		watch_forget(socket->meeting.channel);
	set_stage(&socket->meeting, MEETING_JOINING);
}

static void proceed(struct socket *socket, enum outcome outcome, const char *uri)
{
	if (outcome == OUTCOME_OFFERED)
		set_stage(&socket->meeting, MEETING_OFFERED);
	else if (outcome == OUTCOME_OFFER && join(socket, uri))
		await_link(socket);
	else if (outcome != OUTCOME_NOTHING)
		meeting_end(socket);
}

static bool begin_talking(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;
	const uint32_t one_shots = interests_one_shot(socket);

	/* Meanwhile no other try begins, and whatever else happens to the socket ends the meeting.
	 */
	socket->callers++;
	carriers_load();
	socket->callers--;
	if (meeting->stage != MEETING_WAITING || interests_one_shot(socket) > one_shots ||
	    services_are_stopping() || !kernel_can_let_go(socket->entry.fd) || !services_start())
		return false;
	meeting->carrier = carrier_for(meeting->path, &meeting->ends.local);
	if (!meeting->carrier || !socket_manage(socket))
		return false;
	set_stage(meeting, MEETING_TALKING);
	meeting->since_ns = now_ns();
	meeting->next_ns = meeting->since_ns + REPEAT_NS;
	proceed(socket,
		watch_channel(socket) ? rendezvous_of(meeting)->speak(socket) : OUTCOME_FAILED, "");
	stream_review(socket);
	return true;
}

void meeting_try(struct socket *socket, bool is_rearming)
{
	struct meeting *meeting = &socket->meeting;
	enum outcome outcome = OUTCOME_FAILED;

	if (socket->is_managed || !socket->entry.descriptors || carriers_are_loading())
		return;
	/* Only then is it known whether such an interest is armed. */
	socket->awaits_rearm = !socket->is_pinned && interests_one_shot(socket) > is_rearming;
	if (socket->awaits_rearm) {
		socket->next_try = NEVER;
		return;
	}
	if (!socket->is_pinned && !socket->expects_event && !services_are_stopping())
		outcome = meeting->stage == MEETING_IDLE ? begin(socket)
							 : rendezvous_of(meeting)->look(socket);
	if (outcome == OUTCOME_NOTHING) {
		socket->next_try = socket->work +
				   (UINT64_C(1) << min_u32(meeting->looks++ / 2, MAX_LOOK_SHIFT));
	} else if (outcome != OUTCOME_FOUND || !begin_talking(socket)) {
		meeting_end(socket);
		meeting_postpone(socket);
	}
}

void meeting_listen(struct socket *socket)
{
	struct meeting *meeting = &socket->meeting;
	char uri[RENDEZVOUS_URI_BYTES] = "";

	if (meeting->stage < MEETING_TALKING ||
	    (meeting->stage == MEETING_JOINING && !listens_while_joining(meeting)))
		return;
	proceed(socket, rendezvous_of(meeting)->listen(socket, uri), uri);
	stream_review(socket);
}

void meeting_tick(struct socket *socket, uint64_t time_ns)
{
	struct meeting *meeting = &socket->meeting;
	const bool repeats = rendezvous_of(meeting)->repeats && meeting->stage != MEETING_JOINING;
	const uint64_t end_ns = meeting->since_ns + PATIENCE_NS;

	meeting->next_ns =
		repeats ? time_ns + max_u64(REPEAT_NS, (time_ns - meeting->since_ns) / 4) : end_ns;
	if (time_ns >= end_ns)
		meeting_end(socket);
	else if (repeats)
		proceed(socket, rendezvous_of(meeting)->speak(socket), "");
}

static struct socket *find_offer(const struct carrier *carrier, cci_event_t *request)
{
	struct reader data = reader_of(request->request.data_ptr, request->request.data_len);

	if (data.left != REQUEST_BYTES || request->request.attribute != CCI_CONN_ATTR_RO ||
	    read_u8(&data) != LINK_VERSION)
		return NULL;

	const uint64_t low = read_u64(&data);
	const uint64_t high = read_u64(&data);

	LIST_FOR_EACH (node, &offered) {
		const struct meeting *meeting = &socket_meeting_at(node)->meeting;

		if (meeting->carrier == carrier &&
		    !((meeting->ticket.low ^ low) | (meeting->ticket.high ^ high)))
			return socket_meeting_at(node);
	}
	return NULL;
}

void meeting_take_request(const struct carrier *carrier, cci_event_t *request)
{
	struct socket *socket = find_offer(carrier, request);

	if (socket && cci_accept(request, socket) == CCI_SUCCESS)
		await_link(socket);
	else
		(void)cci_reject(request);
}

void meeting_conclude(struct socket *socket, cci_connection_t *link)
{
	bool is_wanted = socket->meeting.stage == MEETING_JOINING;

	socket->expects_event = false;
	if (link && is_wanted && link->max_send_size >= 2 * LINK_HEADER_BYTES + sizeof(uint64_t))
		socket->stream.link = link;
	else if (link)
		(void)cci_disconnect(link);
	if (!is_wanted)
		return;
	meeting_end(socket);
	stream_review(socket);
}
