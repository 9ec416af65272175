#include "ping.h"

#include "core/ping_request.h"
#include "measure.h"
#include "refusal.h"
#include "silence.h"
#include "sys/clock.h"
#include "sys/error.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A peer that answers within this is not knocked at. */
#define PROBE_PERIOD_NS (100 * MILLISECOND)
#define SECOND_OPINION_NS SECOND

struct session {
	const struct ping_options *options;
	struct finding *finding;
	struct diverted_log log;
	struct target target;
	cci_device_facts_t facts;
	cci_endpoint_t *endpoint;
	struct silence silence;
};

static bool has_transport(const cci_device_facts_t *facts, const char *name)
{
	for (const char *at = facts->transports; *at; at += *at == ',') {
		const size_t length = strcspn(at, ",");

		if (length == strlen(name) && strncmp(at, name, length) == 0)
			return true;
		at += length;
	}
	return false;
}

static bool is_a_transport(const char *name)
{
	cci_transport_t *const *transport = NULL;

	if (cci_get_transports(&transport) != CCI_SUCCESS)
		return false;
	while (*transport && strcmp((*transport)->name, name) != 0)
		transport++;
	return *transport != NULL;
}

/* Any device can say what is wrong with a URI that is for no transport. */
static bool suits(const struct target *target, const cci_device_facts_t *facts)
{
	if (target->takes_udp || target->takes_tcp)
		return (target->takes_udp && has_transport(facts, "sock")) ||
		       (target->takes_tcp && has_transport(facts, "tcp"));
	return has_transport(facts, target->scheme) ||
	       (strcmp(target->scheme, "verbs") != 0 && !is_a_transport(target->scheme));
}

static cci_device_t *choose_device(struct session *session)
{
	const char *name = session->options->device;
	cci_device_t *const *device = NULL;

	if (cci_get_devices(&device) != CCI_SUCCESS)
		return NULL;
	for (; *device; device++)
		if (cci_get_device_facts(*device, &session->facts, sizeof(session->facts)) ==
			    CCI_SUCCESS &&
		    (name ? strcmp((*device)->name, name) == 0 : (*device)->up) &&
		    suits(&session->target, &session->facts))
			break;
	return *device;
}

static union cci_ctp_address address_of(cci_endpoint_t *endpoint)
{
	struct target own = {0};
	char *uri = NULL;

	if (cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, (void *)&uri) == CCI_SUCCESS)
		(void)target_read(uri, &own);
	free(uri);
	return own.addresses.addresses[0];
}

static bool open_endpoint(struct session *session)
{
	struct finding *finding = session->finding;
	cci_device_t *device = choose_device(session);
	const char *name = session->options->device;
	char service[32] = "0";

	if (!device)
		return finding_blame(finding, CAUSE_LOCAL_FAILURE,
				     "no device%s%s is up and can take this URI; see cci-info",
				     name ? " named " : "", name ? name : "");
	snprintf(finding->device, sizeof(finding->device), "%s", device->name);
	finding->is_keyed = session->facts.capabilities & CCI_DEVICE_KEYED;
	/* The port or name in the config file is the program's. */
	if (strcmp(device->transport, "sm") == 0)
		snprintf(service, sizeof(service), "ping-%d", (int)getpid());
	if (cci_create_endpoint_at(device, service, 0, &session->endpoint, NULL) != CCI_SUCCESS)
		return finding_blame(finding, CAUSE_LOCAL_FAILURE, "%s", cci_last_error());
	session->silence = (struct silence){.target = &session->target,
					    .local = address_of(session->endpoint),
					    .is_keyed = finding->is_keyed};
	return true;
}

static struct timeval timeval_of(uint64_t duration_ns)
{
	return (struct timeval){(time_t)(duration_ns / SECOND),
				(suseconds_t)(duration_ns % SECOND / MICROSECOND)};
}

static int start_connect(const struct session *session, const char *uri, uint64_t timeout_ns)
{
	const struct timeval timeout = timeval_of(timeout_ns);

	return cci_connect(session->endpoint, uri, ping_request, sizeof(ping_request),
			   CCI_CONN_ATTR_RO, uri, 0, &timeout);
}

/* Gives the connect's status, or ETIMEDOUT early if it is hopeless. */
static int await_connect(struct session *session, const char *uri, cci_connection_t **connection)
{
	const struct timeval period = timeval_of(PROBE_PERIOD_NS);

	for (;;) {
		cci_event_t *event = NULL;
		int status = cci_wait_event(session->endpoint, &event, &period);

		if (status == CCI_ETIMEDOUT && !silence_probe(&session->silence))
			continue;
		if (status != CCI_SUCCESS)
			return status;

		const bool is_ours =
			event->type == CCI_EVENT_CONNECT && event->connect.context == uri;

		if (is_ours) {
			status = (int)event->connect.status;
			*connection = event->connect.connection;
		} else if (event->type == CCI_EVENT_CONNECT_REQUEST) {
			(void)cci_reject(event);
		}
		(void)cci_return_event(event);
		if (is_ours)
			return status;
	}
}

/* An open TCP port does not show that the program runs. Only an answer there does. */
static void try_tcp_instead(struct session *session)
{
	cci_connection_t *connection = NULL;
	char uri[CCI_CTP_URI_BYTES];

	snprintf(uri, sizeof(uri), "tcp://%s", session->target.place);
	if (start_connect(session, uri, session->options->timeout_ns) == CCI_SUCCESS &&
	    await_connect(session, uri, &connection) == CCI_SUCCESS)
		finding_blame(session->finding, CAUSE_UDP_BLOCKED,
			      "UDP gets no answer, but %s does; open the UDP port in the firewall",
			      uri);
}

static void explain_failure(struct session *session, int status)
{
	const struct silence *silence = &session->silence;

	if (status == CCI_ECONNREFUSED) {
		refusal_explain(&session->log, session->finding);
	} else if (status == CCI_ETIMEDOUT) {
		silence_explain(&session->silence, session->finding);
		if (silence->has_knocked && !session->target.takes_tcp &&
		    silence->udp.outcome == KNOCK_SILENT &&
		    silence->tcp.outcome == KNOCK_ANSWERED && has_transport(&session->facts, "tcp"))
			try_tcp_instead(session);
	} else {
		finding_blame(session->finding,
			      status == CCI_ERR_DISCONNECTED ? CAUSE_CONNECTION_LOST
							     : CAUSE_LOCAL_FAILURE,
			      "the connect failed with %s",
			      cci_strerror(NULL, (cci_status_t)status));
	}
}

/* auto falls back to tcp for a peer that was merely slow, too. */
static void explain_fallback(struct session *session)
{
	const struct knock *udp = &session->silence.udp;
	const struct timespec pause = clock_timespec(PROBE_PERIOD_NS);

	for (uint64_t waited_ns = 0; waited_ns < SECOND_OPINION_NS; waited_ns += PROBE_PERIOD_NS) {
		(void)silence_probe(&session->silence);
		if (udp->outcome != KNOCK_SILENT)
			break;
		nanosleep(&pause, NULL);
	}
	if (udp->outcome != KNOCK_ANSWERED)
		finding_blame(session->finding, CAUSE_UDP_BLOCKED,
			      "UDP %s, so each connect waits for sock before it takes tcp",
			      udp->outcome == KNOCK_SILENT
				      ? "gets no answer"
				      : "is turned away, or the peer has no sock");
}

static void reach(struct session *session)
{
	const char *uri = session->options->uri;
	struct finding *finding = session->finding;
	cci_connection_t *connection = NULL;
	const char *transport = "";
	int status = start_connect(session, uri, session->options->timeout_ns);

	if (status != CCI_SUCCESS) {
		finding_blame(finding,
			      status == CCI_EINVAL	    ? CAUSE_BAD_URI
			      : status == CCI_EADDRNOTAVAIL ? CAUSE_NO_ROUTE
							    : CAUSE_LOCAL_FAILURE,
			      "%s", cci_last_error());
		return;
	}
	status = await_connect(session, uri, &connection);
	if (status != CCI_SUCCESS) {
		explain_failure(session, status);
		return;
	}
	(void)cci_get_opt(connection, CCI_OPT_CONN_TRANSPORT, (void *)&transport);
	snprintf(finding->transport, sizeof(finding->transport), "%s", transport);
	finding->is_reachable = measure(connection, session->options->timeout_ns, finding);
	(void)cci_disconnect(connection);
	if (finding->is_reachable && strcmp(transport, "tcp") == 0 && session->target.takes_udp &&
	    has_transport(&session->facts, "sock"))
		explain_fallback(session);
}

void ping(const struct ping_options *options, struct finding *finding)
{
	struct session session = {.options = options, .finding = finding};
	uint32_t caps = 0;

	*finding = (struct finding){.uri = options->uri};
	if (!target_read(options->uri, &session.target)) {
		finding_blame(finding, CAUSE_UNKNOWN_HOST, "%s", error_last());
		return;
	}
	session.log = refusal_divert_log();
	if (cci_init(CCI_ABI_VERSION, 0, &caps) == CCI_SUCCESS) {
		if (open_endpoint(&session))
			reach(&session);
		silence_end(&session.silence);
		cci_finalize();
	} else {
		finding_blame(finding, CAUSE_LOCAL_FAILURE, "%s", cci_last_error());
	}
	refusal_release_log(&session.log);
}
