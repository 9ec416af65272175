/* Starting the library, and an endpoint with the steps that most tests take on it. */
#ifndef SUPPORT_NODE_H
#define SUPPORT_NODE_H

#include "support/expect.h"

enum {
	NODE_URI_BYTES = 256,
	MAX_MESSAGE_BYTES = 65536
};

/* Tests name their operations by number. */
#define CONTEXT(number) ((void *)(uintptr_t)(number))

struct device_spec {
	const char *transport;
	const char *ip;	      /* or NULL */
	const char *settings; /* lines for the config file, or NULL */
};

struct node {
	cci_endpoint_t *endpoint;
	cci_os_handle_t handle;
	char uri[NODE_URI_BYTES];
};

/* The two ends of a connection. */
struct pair {
	cci_connection_t *client;
	cci_connection_t *server;
};

/* Opens the file now, for a test that counts descriptors. */
void config_create(void);
/* Adds a device to the file that CCI_CONFIG names. The lines, if not NULL, end its section. */
void config_add(const char *name, const struct device_spec *device, const char *lines);
/* Lets the programs that this process starts read that file too. */
void config_share(void);
void library_init(void);
/* Adds a single device called "test", and starts the library. */
void library_start(const struct device_spec *device, const char *lines);

/* A NULL device is the default, and a NULL service is any. */
struct node node_open_at(cci_device_t *device, const char *service);
struct node node_open(void);
struct node node_open_without_handle(void);
/* With an address vector. */
struct node node_open_addressed(const char *service);
void node_close(const struct node *node);
/* For one with work that cannot be delivered, which it gives up at once. Returns the status. */
int node_abandon(const struct node *node);
/* The port in a URI, as a service. */
const char *uri_port(const char *uri);

uint32_t option_get(cci_opt_handle_t *handle, cci_opt_name_t name);
void option_set(cci_opt_handle_t *handle, cci_opt_name_t name, uint32_t value);
cci_stats_t node_stats(const struct node *node);
cci_stats_t connection_stats(cci_connection_t *connection);

/* Waits for the next event, which the caller must return. */
cci_event_t *next_event(const struct node *node);
cci_event_t *expect_event(const struct node *node, cci_event_type_t type);
void expect_no_event(const struct node *node);

/* Starts a connect with no data. A timeout of 0 means none. */
void connect_start(const struct node *node, const char *uri, cci_conn_attribute_t attribute,
		   uint32_t number, uint32_t timeout_ms);
cci_connection_t *expect_connect(const struct node *node, uint32_t number, cci_status_t status);
cci_connection_t *expect_accept(const struct node *node, uint32_t number);
/* Accepts and returns the next event, which must be a request. */
void accept_next(const struct node *node, uint32_t number);
/* For servers that accept by themselves. */
cci_connection_t *connect_to(const struct node *node, const char *uri,
			     cci_conn_attribute_t attribute);
/* Finishes the connect that the client started with this number. */
struct pair pair_accept(const struct node *client, const struct node *server, uint32_t number);
struct pair pair_open(const struct node *client, const struct node *server,
		      cci_conn_attribute_t attribute);

/* The number is the send's context and the seed of its pattern. */
int send_numbered(cci_connection_t *connection, uint32_t number, uint32_t length, int flags);
void check_message(cci_event_t *event, uint32_t number, uint32_t length);
void expect_message(const struct node *node, uint32_t number, uint32_t length);
void expect_completion(const struct node *node, uint32_t number, cci_status_t status);

/* The same for the numbers from 0 to count - 1. */
void send_series(cci_connection_t *connection, uint32_t count, uint32_t length, int flags);
void expect_messages(const struct node *node, uint32_t count, uint32_t length);
void expect_completions(const struct node *node, uint32_t count, cci_status_t status);

/* Sends until the queue is full, numbering from 0, and gives how many were accepted. */
uint32_t send_until_full(cci_connection_t *connection, uint32_t length);
/* One message arrives at the receiver, and raises no completion. */
void expect_delivery(cci_connection_t *connection, const struct node *receiver);
/* Sends until the library has learnt that the peer is gone. */
void expect_disconnected(cci_connection_t *connection);

#endif
