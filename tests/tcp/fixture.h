/* Two tcp endpoints in this process, their sockets, and sockets that play a peer by hand. */
#ifndef TCP_FIXTURE_H
#define TCP_FIXTURE_H

#include "core/stream/wire.h"
#include "spy.h"
#include "support/peer.h"
#include "support/runner.h"
#include "support/stream.h"
#include "support/usage.h"

#include <sys/socket.h>
#include <unistd.h>

extern const struct device_spec device;
extern struct node client, server;
extern struct pair pair;
/* Those of the pair. */
extern int client_socket, server_socket;

TCase *add_topic(Suite *suite, const char *name);
/* Opens both endpoints with these lines of config, or NULL, and connects the pair by RO. */
void start_pair(const char *settings);
/* Messages of all sizes and RMA in both directions, checked. */
void expect_exact_traffic(void);
size_t open_descriptors(void);

int raw_socket(void);
void raw_connect(int fd, const struct node *node);
void raw_send(int fd, const void *bytes, size_t length);
/* Reads until the end, which must not be a reset, and gives the length. */
size_t raw_read_all(int fd, uint8_t *bytes, size_t room);
void raw_greet(int fd, const struct stream_greeting *greeting, size_t length);
/* The two steps of a request to the server. The first connects the socket. */
void raw_say_hello(int fd);
void raw_show_ticket(int fd);
/* A raw client whose request is the server's next event. */
int raw_request(void);

void add_closing_tests(Suite *suite);
void add_polling_tests(Suite *suite);
void add_setting_tests(Suite *suite);
void add_stranger_tests(Suite *suite);
void add_write_tests(Suite *suite);

#endif
