#include "fixture.h"

enum {
	MAX_KEPT = 1024
};

const enum fi_ep_type endpoint_types[3] = {FI_EP_RDM, FI_EP_MSG, FI_EP_DGRAM};
const char *provider;
struct site site;
struct side sender, receiver;

struct stack {
	void *items[MAX_KEPT];
	size_t count;
};

static struct stack objects, infos, buffers;

void expect_result_at(const char *file, int line, const char *call, ssize_t actual,
		      ssize_t expected)
{
	if (actual != expected)
		fail_at(file, line, "%s is %zd (%s), not %zd", call, actual,
			actual < 0 ? fi_strerror((int)-actual) : "no error", expected);
}

void expect_equal_at(const char *file, int line, const char *name, uint64_t actual,
		     uint64_t expected)
{
	if (actual != expected)
		fail_at(file, line, "%s is %#" PRIx64 ", not %#" PRIx64, name, actual, expected);
}

bool on_cci(void)
{
	return strcmp(provider, "cci") == 0;
}

static void *push(struct stack *stack, void *item)
{
	EXPECT(item && stack->count < MAX_KEPT);
	stack->items[stack->count++] = item;
	return item;
}

void keep(struct fid *object)
{
	push(&objects, object);
}

struct fi_info *keep_info(struct fi_info *info)
{
	return push(&infos, info);
}

int close_early(struct fid *object)
{
	for (size_t i = 0; i < objects.count; i++)
		if (objects.items[i] == object)
			objects.items[i] = NULL;
	return fi_close(object);
}

void close_now(struct fid *object)
{
	size_t class = object->fclass;
	int result = close_early(object);

	REQUIRE(result == 0, "closing an object of class %zu: %s", class, fi_strerror(-result));
}

static bool is_endpoint(const struct fid *object)
{
	return object->fclass == FI_CLASS_EP || object->fclass == FI_CLASS_TX_CTX ||
	       object->fclass == FI_CLASS_RX_CTX;
}

void close_all(void)
{
	/* Endpoints go first, since they may be bound to objects that are newer. */
	for (size_t i = objects.count; i-- > 0;)
		if (objects.items[i] && is_endpoint(objects.items[i]))
			close_now(objects.items[i]);
	for (; objects.count > 0; objects.count--)
		if (objects.items[objects.count - 1])
			close_now(objects.items[objects.count - 1]);
	while (infos.count > 0)
		fi_freeinfo(infos.items[--infos.count]);
	while (buffers.count > 0)
		free(buffers.items[--buffers.count]);
}

uint8_t *bytes_new(size_t length, uint32_t seed)
{
	uint8_t *bytes = push(&buffers, malloc(length ? length : 1));

	pattern_fill(bytes, length, seed);
	return bytes;
}

struct fi_info *hints_new(enum fi_ep_type type)
{
	struct fi_info *hints = keep_info(fi_allocinfo());

	hints->caps = FI_MSG;
	if (type != FI_EP_DGRAM) {
		hints->caps |=
			FI_TAGGED | FI_RMA | FI_ATOMIC | FI_MULTI_RECV | FI_FENCE | FI_RMA_EVENT;
		hints->tx_attr->msg_order = FI_ORDER_SAS;
		hints->rx_attr->msg_order = FI_ORDER_SAS;
	}
	if (type == FI_EP_RDM)
		hints->caps |= FI_DIRECTED_RECV | FI_SOURCE;
	hints->addr_format = FI_SOCKADDR_IN;
	hints->ep_attr->type = type;
	hints->domain_attr->threading = FI_THREAD_SAFE;
	hints->domain_attr->data_progress = FI_PROGRESS_AUTO;
	hints->fabric_attr->prov_name = strdup(provider);
	return hints;
}

struct fi_info *info_get(const struct fi_info *hints)
{
	struct fi_info *info = NULL;

	SUCCEEDS(fi_getinfo(API_VERSION, LOOPBACK, NULL, FI_SOURCE, hints, &info));
	return keep_info(info);
}

static void site_start(struct fi_info *info)
{
	site = (struct site){.info = info};
	SUCCEEDS(fi_fabric(site.info->fabric_attr, &site.fabric, NULL));
	keep(&site.fabric->fid);
	SUCCEEDS(fi_domain(site.fabric, site.info, &site.domain, NULL));
	keep(&site.domain->fid);
	if (site.info->ep_attr->type != FI_EP_MSG)
		site.av = av_open((struct fi_av_attr){.type = FI_AV_TABLE});
}

void site_open_with(const struct fi_info *hints)
{
	site_start(info_get(hints));
}

void site_open(enum fi_ep_type type)
{
	site_open_with(hints_new(type));
}

void site_open_on(struct device_spec device, enum fi_ep_type type)
{
	struct fi_info *hints = hints_new(type);
	struct fi_info *info = NULL;

	config_add("second", &device, NULL);
	hints->addr_format = FI_FORMAT_UNSPEC;
	hints->domain_attr->name = strdup("second");
	SUCCEEDS(fi_getinfo(API_VERSION, NULL, NULL, 0, hints, &info));
	site_start(keep_info(info));
}

struct fid_cq *cq_open(enum fi_cq_format format, enum fi_wait_obj wait)
{
	struct fi_cq_attr attributes = {.format = format, .wait_obj = wait};
	struct fid_cq *cq = NULL;

	SUCCEEDS(fi_cq_open(site.domain, &attributes, &cq, NULL));
	keep(&cq->fid);
	return cq;
}

struct fid_eq *eq_open(enum fi_wait_obj wait)
{
	struct fi_eq_attr attributes = {.flags = FI_WRITE, .wait_obj = wait};
	struct fid_eq *eq = NULL;

	SUCCEEDS(fi_eq_open(site.fabric, &attributes, &eq, NULL));
	keep(&eq->fid);
	return eq;
}

struct fid_av *av_open(struct fi_av_attr attributes)
{
	struct fid_av *av = NULL;

	SUCCEEDS(fi_av_open(site.domain, &attributes, &av, NULL));
	keep(&av->fid);
	return av;
}

struct fid_cntr *counter_open(void)
{
	struct fi_cntr_attr attributes = {.wait_obj = FI_WAIT_UNSPEC};
	struct fid_cntr *counter = NULL;

	SUCCEEDS(fi_cntr_open(site.domain, &attributes, &counter, NULL));
	keep(&counter->fid);
	return counter;
}

struct fid_mr *mr_open(void *bytes, size_t length, uint64_t access, uint64_t key)
{
	struct fid_mr *mr = NULL;

	SUCCEEDS(fi_mr_reg(site.domain, bytes, length, access, 0, key, 0, &mr, NULL));
	keep(&mr->fid);
	return mr;
}

int hold_port(int socket_type, struct sockaddr_in *name)
{
	int holder = socket(AF_INET, socket_type | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(*name);

	*name = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	EXPECT_SYSCALL(holder);
	EXPECT_SYSCALL(bind(holder, (struct sockaddr *)name, length));
	EXPECT_SYSCALL(getsockname(holder, (struct sockaddr *)name, &length));
	return holder;
}

struct sockaddr_in name_of(struct fid *endpoint)
{
	struct sockaddr_in name = {0};
	size_t length = sizeof(name);

	SUCCEEDS(fi_getname(endpoint, &name, &length));
	EXPECT_EQUAL(length, sizeof(name));
	EXPECT_EQUAL(name.sin_family, AF_INET);
	EXPECT_EQUAL(ntohl(name.sin_addr.s_addr), INADDR_LOOPBACK);
	return name;
}

bool same_name(const struct sockaddr_in *one, const struct sockaddr_in *other)
{
	return one->sin_family == other->sin_family && one->sin_port == other->sin_port &&
	       one->sin_addr.s_addr == other->sin_addr.s_addr;
}

fi_addr_t av_insert(struct fid_av *av, struct sockaddr_in name)
{
	fi_addr_t address = FI_ADDR_NOTAVAIL;

	EXPECT_RESULT(fi_av_insert(av, &name, 1, &address, 0, NULL), 1);
	return address;
}

struct side side_prepare(struct fi_info *info, struct side_spec spec)
{
	enum fi_cq_format format = spec.format ? spec.format : FI_CQ_FORMAT_TAGGED;
	struct side side = {.tx_cq = cq_open(format, spec.wait),
			    .rx_cq = cq_open(format, spec.wait),
			    .address = FI_ADDR_UNSPEC};

	SUCCEEDS(fi_endpoint(site.domain, info, &side.ep, NULL));
	keep(&side.ep->fid);
	SUCCEEDS(fi_ep_bind(side.ep, &side.tx_cq->fid, FI_TRANSMIT | spec.bind_flags));
	SUCCEEDS(fi_ep_bind(side.ep, &side.rx_cq->fid, FI_RECV | spec.bind_flags));
	if (!site.av)
		side.eq = eq_open(FI_WAIT_UNSPEC);
	SUCCEEDS(fi_ep_bind(side.ep, site.av ? &site.av->fid : &side.eq->fid, 0));
	return side;
}

void side_start(struct side *side)
{
	SUCCEEDS(fi_enable(side->ep));
	side->address = av_insert(site.av, name_of(&side->ep->fid));
}

struct side side_open(void)
{
	struct side side = side_prepare(site.info, (struct side_spec){0});

	side_start(&side);
	return side;
}
