/* Notices that the endpoint's address has left the host, which TCP takes for a passing fault. */
#ifndef TCP_ADDRESS_H
#define TCP_ADDRESS_H

#include "tcp/state.h"

/* If the host forbids it, only a connect notices. */
void address_watch_open(struct tcp *tcp);
/* The watch is readable. */
void address_take_news(struct tcp *tcp);
/* A connect has found it gone. */
void address_was_missed(struct tcp *tcp);
/* The time for a check has come. */
void address_check(struct tcp *tcp);

/* Whether there is a route and a source address. It sends nothing. */
bool address_can_reach(const struct tcp *tcp, const union cci_ctp_address *peer);

#endif
