#include "find.h"

#include <stdio.h>
#include <stdlib.h>

#define SOCKET_LIST "/proc/net/unix"
#define LISTED_PREFIX " @" SURVEY_NAME_PREFIX

struct process {
	char name[SURVEY_NAME_BYTES];
	bool is_stopped;
	unsigned long user;
};

/* What /proc does not show is left as it is. */
static void read_process(uint32_t process_id, struct process *process)
{
	char line[256];

	snprintf(line, sizeof(line), "/proc/%u/status", process_id);

	FILE *file = fopen(line, "re");

	while (file && fgets(line, sizeof(line), file)) {
		char *effective = NULL;
		char state = 0;

		(void)sscanf(line, "Name:\t%63[^\n]", process->name);
		if (sscanf(line, "State: %c", &state) == 1)
			process->is_stopped = state == 'T';
		if (strncmp(line, "Uid:", strlen("Uid:")) == 0) {
			(void)strtoul(line + strlen("Uid:"), &effective, 10);
			process->user = strtoul(effective, NULL, 10);
			break;
		}
	}
	if (file)
		fclose(file);
}

/* Anyone can take any name, so it only says whom to ask. The kernel vouches for the answer. */
static bool describe(const char *name, uint32_t wanted, struct seen_endpoint *endpoint)
{
	char *end = NULL;
	const size_t length = strlen(name);
	const unsigned long user = strtoul(name + strlen(SURVEY_NAME_PREFIX), &end, 10);
	const unsigned long process_id = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
	struct process process = {.user = user};

	if (!process_id || process_id > INT32_MAX || *end != '/' ||
	    length + 1 >= sizeof(endpoint->name.address.sun_path) ||
	    (wanted && process_id != wanted))
		return false;
	/* A daemon may have changed its user since it opened the endpoint. */
	read_process((uint32_t)process_id, &process);
	*endpoint = (struct seen_endpoint){
		.name = {.address.sun_family = AF_UNIX,
			 .length =
				 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)},
		.process_id = (uint32_t)process_id,
		.is_surely_ours = user == geteuid() && process.user == geteuid(),
		.condition = process.is_stopped ? CONDITION_STOPPED : CONDITION_SILENT};
	memcpy(endpoint->name.address.sun_path + 1, name, length);
	memcpy(endpoint->heading.program, process.name, sizeof(process.name));
	return user == geteuid() || process.user == geteuid();
}

/* The list can repeat a line if sockets close while it is read. */
static bool add(struct snapshot *snapshot, const struct seen_endpoint *endpoint)
{
	for (size_t i = 0; i < snapshot->count; i++)
		if (strcmp(snapshot->endpoints[i].name.address.sun_path + 1,
			   endpoint->name.address.sun_path + 1) == 0)
			return true;

	struct seen_endpoint *all =
		reallocarray(snapshot->endpoints, snapshot->count + 1, sizeof(*all));

	if (!all)
		return false;
	all[snapshot->count++] = *endpoint;
	snapshot->endpoints = all;
	return true;
}

bool find_endpoints(struct snapshot *snapshot, uint32_t process_id)
{
	FILE *list = fopen(SOCKET_LIST, "re");
	bool is_well = list != NULL;
	char line[512];

	while (is_well && fgets(line, sizeof(line), list)) {
		const char *name = strstr(line, LISTED_PREFIX);
		struct seen_endpoint endpoint;

		line[strcspn(line, "\n")] = '\0';
		if (name && describe(name + strlen(" @"), process_id, &endpoint))
			is_well = add(snapshot, &endpoint);
	}
	if (!is_well)
		fprintf(stderr, "cci-top: cannot read " SOCKET_LIST ": %s\n", strerror(errno));
	if (list)
		fclose(list);
	return is_well;
}
