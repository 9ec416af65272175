/* A transport called STUB_NAME with the fault STUB_FAULT. It loads, but carries nothing. */
#include <cci/ctp.h>
#include <stdlib.h>

#define NONE 0
#define NEEDS_LIBRARY 9
#define OLD_ABI 1
#define NO_FLUSH 2
#define PROBE_FAILS 3
#define CORE_KEY 4
#define BAD_DEFAULT 5
#define OWN_LINGER 6

static const struct cci_ctp_key keys[] = {
	{"pause", CCI_CTP_KEY_TIME, 0, 1000000000, "5ms", "A time"},
	{"label", CCI_CTP_KEY_TEXT, 0, 0, NULL, "A text"},
#if STUB_FAULT == CORE_KEY
	{"port", CCI_CTP_KEY_NUMBER, 0, 9, NULL, "The core has this one"},
#elif STUB_FAULT == OWN_LINGER
	{"linger", CCI_CTP_KEY_NUMBER, 0, 99, NULL, "Its own takes the place of the core's"},
#elif STUB_FAULT == BAD_DEFAULT
	{"depth", CCI_CTP_KEY_NUMBER, 1, 9, "10", "Its default is out of its range"},
#endif
};

#if STUB_FAULT == NEEDS_LIBRARY
/* A linker drops a library that nothing uses. */
extern const char cci_progress_plugin;
const void *const stub_dependency = &cci_progress_plugin;
#endif

static cci_status_t probe(const struct cci_ctp_core *core)
{
	return STUB_FAULT == PROBE_FAILS ? core->fail(CCI_ENODEV, "this host has no flux capacitor")
					 : CCI_SUCCESS;
}

/* Loading must call no operation but probe. */
#define FORBIDDEN(operation) .operation = (__typeof__(cci_ctp_plugin.operation))abort

const struct cci_ctp cci_ctp_plugin = {
	.abi_version = STUB_FAULT == OLD_ABI ? 0 : CCI_CTP_ABI_VERSION,
	.name = STUB_NAME,
	.keys = keys,
	.key_count = sizeof(keys) / sizeof(keys[0]),
	.probe = probe,
	FORBIDDEN(open),
	FORBIDDEN(close),
	FORBIDDEN(abandon),
	FORBIDDEN(connect),
	FORBIDDEN(answer),
	FORBIDDEN(disconnect),
	FORBIDDEN(release),
	FORBIDDEN(send),
#if STUB_FAULT != NO_FLUSH
	FORBIDDEN(flush),
#endif
	FORBIDDEN(progress),
	FORBIDDEN(measure),
};
