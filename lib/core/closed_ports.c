#include "core/closed_ports.h"

#include "sys/clock.h"

#include <limits.h>
#include <string.h>

#define PATIENCE_NS (5 * SECOND)

static uint8_t ports[(UINT16_MAX + 1) / CHAR_BIT];
static uint64_t expiry_ns; /* of them all */

static uint8_t bit_of(uint16_t port)
{
	return (uint8_t)(1U << port % CHAR_BIT);
}

void closed_ports_add(uint16_t port)
{
	uint64_t now_ns = clock_now_ns();

	if (now_ns >= expiry_ns)
		memset(ports, 0, sizeof(ports));
	ports[port / CHAR_BIT] |= bit_of(port);
	expiry_ns = now_ns + PATIENCE_NS;
}

void closed_ports_remove(uint16_t port)
{
	ports[port / CHAR_BIT] &= (uint8_t)~bit_of(port);
}

uint64_t closed_ports_patience_ns(uint16_t port)
{
	uint64_t left_ns = expiry_ns - min_u64(expiry_ns, clock_now_ns());

	return port && ports[port / CHAR_BIT] & bit_of(port) ? left_ns : 0;
}
