/* A progress plugin that loads. The tests of set-up never start its threads. */
#include "core/progress.h"

static int start(const struct progress_client *client, struct progress **progress)
{
	(void)client;
	(void)progress;
	return ENOSYS;
}

static void stop(struct progress *progress)
{
	(void)progress;
}

static void set_alarm(struct progress *progress, uint64_t deadline_ns)
{
	(void)progress;
	(void)deadline_ns;
}

static void set_listening(struct progress *progress, bool listening)
{
	(void)progress;
	(void)listening;
}

const struct progress_plugin cci_progress_plugin = {
	.abi_version = PROGRESS_ABI_VERSION,
	.start = start,
	.stop = stop,
	.abandon = stop,
	.set_alarm = set_alarm,
	.listen = set_listening,
};
