error_sources = files('../sys/error.c', '../sys/limit.c', '../sys/tunables.c',
  '../util/stdio_guard.c')
log_sources = files('../sys/log.c', '../sys/log_file.c', '../sys/log_repeats.c')
interface_sources = files('../sys/address.c', '../sys/host_addresses.c', '../sys/interfaces.c',
  '../sys/routes.c')

# Errors and logging, and what turns URIs and services into addresses.
address_sources = error_sources + log_sources + interface_sources + files(
  '../sys/cpus.c',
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
  'facts.c',
  'ini.c',
  'keys.c',
  'loader.c',
  'privacy.c',
  'value.c',
)
