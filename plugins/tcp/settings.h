/* The config keys. */
#ifndef TCP_SETTINGS_H
#define TCP_SETTINGS_H

#include "tcp/state.h"

enum tcp_key {
	KEY_SEND_SEGMENT,
	KEY_RECEIVE_SEGMENT,
	KEY_MAX_IOV,
	KEY_ZERO_COPY,
	KEY_POLL_BATCH,
	KEY_CONNECT_RETRIES,
	KEY_NODELAY,
	KEY_COUNT
};

extern const struct cci_ctp_key settings_keys[KEY_COUNT];

struct settings settings_read(const struct cci_ctp_binding *binding);

#endif
