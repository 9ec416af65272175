#include "core/affinity.h"

#include "sys/error.h"
#include "sys/log.h"

#include <string.h>

static cci_status_t refuse(const struct device *device)
{
	struct cpus usable = cpus_of_thread();
	char text[CPUS_TEXT_BYTES];

	return error_set(CCI_EINVAL,
			 "%s: progress_cpus = %.80s has no CPU that is online and in this "
			 "process's cpuset; this thread runs on %s",
			 device->progress_cpus_origin, device->progress_cpus,
			 cpus_format(&usable, text));
}

cci_status_t affinity_start_threads(const struct device *device,
				    const struct progress_plugin *threads,
				    struct progress_client client, struct progress **progress)
{
	struct cpus wanted = {0};
	char text[CPUS_TEXT_BYTES];

	/* The config has seen that it parses. */
	if (device->progress_cpus)
		(void)cpus_parse(device->progress_cpus, &wanted);

	struct cpus granted = wanted;

	client.cpus = device->progress_cpus ? &granted : NULL;

	int error = threads->start(&client, progress);

	if (error == EINVAL && client.cpus)
		return refuse(device);
	if (error)
		return error_set_resource(error, CCI_CTP_THREADS,
					  "cannot start the endpoint's threads");
	if (memcmp(&wanted, &granted, sizeof(wanted)) != 0)
		log_write(CCI_CTP_LOG_WARN,
			  "%s: progress_cpus = %.80s has CPUs that are not online or not in this "
			  "process's cpuset; using %s",
			  device->progress_cpus_origin, device->progress_cpus,
			  cpus_format(&granted, text));
	return CCI_SUCCESS;
}
