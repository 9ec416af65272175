#include "preload/carrier.h"

#include "preload/guard.h"
#include "preload/link.h"
#include "preload/own.h"
#include "preload/process.h"
#include "preload/watch.h"

#include <cci/ext.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	MAX_CARRIERS = 8,
	BATCH_EVENTS = 64,
	/* Windows bound what is queued, and so a poll. Only a broken peer could go on for ever. */
	MAX_BATCHES = 4096,
	/* About as long as TCP keeps resending. */
	FAR_TIMEOUT_US = 900000000
};

static struct carrier carriers[MAX_CARRIERS];
static uint32_t count;
static enum {
	UNLOADED,
	LOADING,
	LOADED,
	UNLOADABLE
} library;
static bool are_paused;
static uint32_t first_key_sources;
static bool may_lack_key;

static uint32_t count_key_sources(void)
{
	uint32_t sources = 0;

	for (char **variable = environ; variable && *variable; variable++)
		sources += fnmatch("CCI_*KEY_FILE=*", *variable, 0) == 0 ||
			   fnmatch("CCI_CONFIG=*", *variable, 0) == 0;
	return sources;
}

void carriers_note_environment(void)
{
	first_key_sources = count_key_sources();
}

/* The loader's lock may be held by a thread whose constructor wants the guard. */
void carriers_load(void)
{
	if (library != UNLOADED)
		return;

	const struct rdma_descriptors earlier = own_list_rdma();

	/* The library reads them only now, and some servers clear their environment. */
	may_lack_key = count_key_sources() < first_key_sources;
	library = LOADING;
	guard_drop();

	int status = cci_init(CCI_ABI_VERSION, 0, &(uint32_t){0});

	guard_retake();
	own_adopt_rdma(&earlier);
	library = status == CCI_SUCCESS ? LOADED : UNLOADABLE;
}

void carriers_unload(void)
{
	if (library != LOADED)
		return;
	library = LOADING;
	guard_drop();
	(void)cci_finalize();
	guard_retake();
	library = UNLOADED;
}

bool carriers_are_loading(void)
{
	return library == LOADING;
}

static bool set_option(cci_endpoint_t *endpoint, cci_opt_name_t name, uint32_t value)
{
	return cci_set_opt(endpoint, name, &value) == CCI_SUCCESS;
}

/* Empty if it is not set. */
static const char *setting_of(cci_device_t *device, const char *key)
{
	cci_setting_t *const *settings = NULL;

	if (cci_get_settings(device, &settings) != CCI_SUCCESS)
		return "";
	for (; *settings; settings++)
		if (strcmp((*settings)->key, key) == 0 && (*settings)->value)
			return (*settings)->value;
	return "";
}

/* The transport's device with that address, or else its first. */
static cci_device_t *find_device(enum path path, const char *host)
{
	cci_device_t *const *devices = NULL;
	cci_device_t *first = NULL;

	if (cci_get_devices(&devices) != CCI_SUCCESS)
		return NULL;
	for (; *devices; devices++) {
		if (!(*devices)->up || strcmp((*devices)->transport, path_name(path)) != 0)
			continue;
		if (strcmp(setting_of(*devices, "ip"), host) == 0)
			return *devices;
		if (!first)
			first = *devices;
	}
	return first;
}

static bool create(struct carrier *carrier, int *handle)
{
	char host[INET6_ADDRSTRLEN];
	char service[INET6_ADDRSTRLEN + sizeof("[]:0")];

	address_print(&carrier->local, host);
	snprintf(service, sizeof(service), address_is_ipv4(&carrier->local) ? "%s:0" : "[%s]:0",
		 host);
	cci_device_t *device = library == LOADED ? find_device(carrier->path, host) : NULL;

	if (!device || (may_lack_key && carrier->path != PATH_SM))
		return false;
	if (carrier->path == PATH_SM)
		return cci_create_endpoint(device, 0, &carrier->endpoint, handle) == CCI_SUCCESS;
	return cci_create_endpoint_at(device, service, 0, &carrier->endpoint, handle) ==
	       CCI_SUCCESS;
}

/*
 * With a linger, the library closes the links at exit, when the program may still write. A keyed
 * endpoint needs that, as OpenSSL may clean up in an exit handler, so the shim then goes first.
 */
static bool plan_exit(cci_endpoint_t *endpoint)
{
	static bool has_handler;

	if (!*setting_of(endpoint->device, "key_file"))
		return set_option(endpoint, CCI_OPT_ENDPT_LINGER, 0);
	has_handler = has_handler || atexit(process_prepare_exit) == 0;
	return has_handler;
}

static bool open_carrier(struct carrier *carrier)
{
	const struct rdma_descriptors earlier = own_list_rdma();
	int handle = -1;
	bool is_made = create(carrier, &handle);
	cci_endpoint_t *endpoint = carrier->endpoint;

	own_adopt_rdma(&earlier);
	if (!is_made)
		return false;
	/* A peer on this host may be stopped for as long as it likes. */
	if (set_option(endpoint, CCI_OPT_ENDPT_SEND_TIMEOUT,
		       carrier->path == PATH_SM ? 0 : FAR_TIMEOUT_US) &&
	    set_option(endpoint, CCI_OPT_ENDPT_SEND_BUF_COUNT, INT32_MAX) &&
	    set_option(endpoint, CCI_OPT_ENDPT_RECV_BUF_COUNT, INT32_MAX) && plan_exit(endpoint) &&
	    set_option(endpoint, CCI_OPT_ENDPT_NOTICES, CCI_NOTICE_CLOSED) &&
	    set_option(endpoint, CCI_OPT_ENDPT_HANDLE_PAUSED, are_paused) && watch_handle(handle) &&
	    cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, &carrier->uri) == CCI_SUCCESS)
		return true;
	(void)cci_destroy_endpoint(endpoint);
	return false;
}

const struct carrier *carrier_for(enum path path, const struct address *local)
{
	for (const struct carrier *carrier = carriers; carrier < carriers + count; carrier++)
		if (carrier->path == path &&
		    (path == PATH_SM || address_same_host(&carrier->local, local)))
			return carrier;
	if (count == MAX_CARRIERS)
		return NULL;
	carriers[count] = (struct carrier){.path = path, .local = *local};
	return open_carrier(&carriers[count]) ? &carriers[count++] : NULL;
}

/* An event can outlast its link, and the socket may by then be another. */
static struct socket *socket_with(cci_connection_t *link)
{
	struct socket *socket = link->context;

	return socket->is_managed && socket->stream.link == link ? socket : NULL;
}

static void take(const struct carrier *carrier, cci_event_t *event)
{
	struct socket *socket = NULL;

	switch ((int)event->type) {
	case CCI_EVENT_RECV:
		socket = socket_with(event->recv.connection);
		if (!socket)
			break;
		link_take(socket, event);
		return;
	case CCI_EVENT_CLOSED: /* which also follows any failed send */
		socket = socket_with(event->send.connection);
		if (socket)
			stream_lose_link(socket);
		break;
	case CCI_EVENT_CONNECT_REQUEST:
		meeting_take_request(carrier, event);
		break;
	case CCI_EVENT_CONNECT:
		meeting_conclude(event->connect.context, event->connect.connection);
		break;
	case CCI_EVENT_ACCEPT:
		meeting_conclude(event->accept.context, event->accept.connection);
		break;
	default:
		break;
	}
	(void)cci_return_event(event);
}

void carriers_poll(void)
{
	cci_event_t *events[BATCH_EVENTS];
	uint32_t taken = 0;

	for (const struct carrier *carrier = carriers; carrier < carriers + count; carrier++)
		for (int batch = 0;
		     batch < MAX_BATCHES &&
		     cci_get_events(carrier->endpoint, events, BATCH_EVENTS, &taken) == CCI_SUCCESS;
		     batch++)
			for (uint32_t i = 0; i < taken; i++)
				take(carrier, events[i]);
}

void carriers_pause(bool is_paused)
{
	if (are_paused == is_paused)
		return;
	are_paused = is_paused;
	for (uint32_t i = 0; i < count; i++)
		(void)set_option(carriers[i].endpoint, CCI_OPT_ENDPT_HANDLE_PAUSED, is_paused);
}

void carriers_close(void)
{
	while (count) {
		(void)cci_destroy_endpoint(carriers[--count].endpoint);
		free(carriers[count].uri);
	}
}

void carriers_abandon(void)
{
	while (count)
		free(carriers[--count].uri);
	library = UNLOADED;
}
