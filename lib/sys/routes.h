/* The kernel's routing tables. */
#ifndef SYS_ROUTES_H
#define SYS_ROUTES_H

#include <net/if.h>
#include <sys/socket.h>

/* Names the interface of the family's cheapest default route, or gives "" if there is none. */
void routes_find_default(sa_family_t family, char name[IF_NAMESIZE]);

#endif
