#include "impostor.h"

#include "core/endpoint.h"

void pose_as(cci_endpoint_t *impostor, cci_endpoint_t *victim)
{
	struct endpoint *own = (struct endpoint *)impostor;
	const struct endpoint *victims = (const struct endpoint *)victim;

	memcpy(own->uri, victims->uri, sizeof(own->uri));
	own->identity = victims->identity;
}
