#include "silence.h"

#include <string.h>

bool silence_probe(struct silence *silence)
{
	const struct target *target = silence->target;
	const union cci_ctp_address *peer = target_address(target, silence->local.any.sa_family);
	struct knock *udp = &silence->udp;
	struct knock *tcp = &silence->tcp;

	if (strcmp(target->scheme, "sm") == 0)
		return knock_at_name(target->place).outcome == ECONNREFUSED;
	if (!target->addresses.count)
		return false;
	/* Both, whichever the URI names: one that works says much about one that does not. */
	if (!silence->has_knocked) {
		*udp = knock_start(SOCK_DGRAM, silence->local, peer, silence->is_keyed);
		*tcp = knock_start(SOCK_STREAM, silence->local, peer, silence->is_keyed);
		silence->has_knocked = true;
	}
	knock_check(udp);
	knock_check(tcp);
	return !target->takes_verbs && udp->outcome != KNOCK_SILENT &&
	       tcp->outcome != KNOCK_SILENT && (!target->takes_udp || knock_has_failed(udp)) &&
	       (!target->takes_tcp || knock_has_failed(tcp));
}

static void explain_open_port(struct finding *finding, const char *port)
{
	finding_blame(finding, CAUSE_STALLED,
		      "the %s is open, but no endpoint answers; its program may be stopped, or "
		      "not use CCI",
		      port);
}

static void explain_closed_port(const struct silence *silence, struct finding *finding)
{
	const struct target *target = silence->target;
	const char *hint = "the program has ended or has another port, or a firewall rejects it";

	if (!target->takes_udp && silence->udp.outcome == KNOCK_ANSWERED)
		hint = "the UDP port answers, so try sock://";
	else if (!target->takes_tcp && silence->tcp.outcome == KNOCK_ANSWERED)
		hint = "the TCP port is open, so try tcp://";
	finding_blame(finding, CAUSE_NOT_LISTENING, "nothing listens at that %sport; %s",
		      target->takes_udp == target->takes_tcp ? ""
		      : target->takes_udp		     ? "UDP "
							     : "TCP ",
		      hint);
}

/* Of the ways that the URI allows, the one that says most. */
static int outcome_of(const struct silence *silence)
{
	const struct target *target = silence->target;

	if (!target->takes_udp || !target->takes_tcp)
		return target->takes_udp ? silence->udp.outcome : silence->tcp.outcome;
	if (silence->udp.outcome == KNOCK_ANSWERED || silence->tcp.outcome == KNOCK_ANSWERED)
		return KNOCK_ANSWERED;
	return silence->udp.outcome;
}

static void explain_by_knocks(const struct silence *silence, struct finding *finding)
{
	int outcome = outcome_of(silence);
	const int tcp = silence->tcp.outcome;

	/* The kernel does not tell a UDP socket that a host is unreachable. */
	if (outcome == KNOCK_SILENT && knock_has_failed(&silence->tcp) && tcp != ECONNREFUSED)
		outcome = tcp;
	if (outcome == KNOCK_ANSWERED)
		explain_open_port(finding, "port");
	else if (outcome == ECONNREFUSED)
		explain_closed_port(silence, finding);
	else if (outcome == EPERM)
		finding_blame(finding, CAUSE_NO_ROUTE, "this host's firewall stops the packets");
	else if (outcome != KNOCK_SILENT)
		finding_blame(finding, CAUSE_NO_ROUTE,
			      "%s; check the address, that the host is up, and the routes from "
			      "this device",
			      strerror(outcome));
	else if (silence->target->takes_udp && tcp != KNOCK_SILENT)
		finding_blame(finding, CAUSE_NO_ANSWER,
			      "the host is up, but UDP gets no answer; a firewall may drop it, or "
			      "the program may be stopped");
	else
		finding_blame(finding, CAUSE_NO_ANSWER,
			      "nothing came back; a firewall may drop the packets%s",
			      silence->udp.outcome == KNOCK_SILENT ? ", or the host may be down"
								   : "");
}

void silence_explain(struct silence *silence, struct finding *finding)
{
	const bool is_hopeless = silence_probe(silence);

	if (silence->has_knocked)
		explain_by_knocks(silence, finding);
	else if (strcmp(silence->target->scheme, "sm") != 0)
		finding_blame(finding, CAUSE_NO_ANSWER,
			      "nothing came back; CCI_DEBUG=conn shows the attempts");
	else if (is_hopeless)
		finding_blame(finding, CAUSE_NOT_LISTENING,
			      "no endpoint has that name; its program may have ended");
	else
		explain_open_port(finding, "socket");
}

void silence_end(struct silence *silence)
{
	if (!silence->has_knocked)
		return;
	knock_end(&silence->udp);
	knock_end(&silence->tcp);
}
