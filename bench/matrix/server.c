#include "job.h"

void server_run(struct job *job)
{
	struct link_name own = {0};
	struct link *link = link_open(&job->spec, &own);
	uint64_t received[LINK_MAX_PEERS] = {0};
	uint64_t count = 0;

	for (uint32_t peer = 0; peer < job->clients; peer++) {
		struct link_name theirs;

		job_hear(job, NULL, 0, &theirs, sizeof(theirs));
		job_say(job, &own, sizeof(own));
		link_join(link, peer, &theirs);
	}
	while (job_hear(job, &link, 1, &count, sizeof(count)), count) {
		uint64_t cpu_ns = process_cpu_ns();

		while (count--) {
			struct message message = link_receive(link);

			if (message.peer >= job->clients)
				errx(EXIT_FAILURE, "a block came from no peer");

			uint64_t index = received[message.peer]++;

			job_check(job, message, index);
			if (!job->spec.streams)
				link_send(link, message.peer, index);
		}
		cpu_ns = process_cpu_ns() - cpu_ns;
		job_say(job, &cpu_ns, sizeof(cpu_ns));
	}
}
