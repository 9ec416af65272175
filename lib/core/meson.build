# Logging, and what turns URIs and services into addresses.
address_sources = files(
  '../sys/address.c',
  '../sys/interfaces.c',
  '../sys/log.c',
  '../sys/routes.c',
  'auto/query.c',
  'host.c',
  'place.c',
  'resolver.c',
  'uri.c',
)

# What cci_init finds: the plugins and the devices.
catalog_sources = files(
  '../util/arena.c',
  'auto/settings.c',
  'catalog.c',
  'config.c',
  'device_list.c',
  'discovery.c',
  'ini.c',
  'keys.c',
  'loader.c',
  'value.c',
)
