subdir('core')

util_sources = files(
  'util/crc32c.c',
  'util/ranges.c',
  'util/siphash.c',
  'util/table.c',
  'util/timers.c',
)

# What the simulator replaces, along with the catalog.
host_sources = files('sys/clock.c', 'sys/entropy.c')

engine_sources = files(
  'api/abi.c',
  'api/connect.c',
  'api/events.c',
  'api/init.c',
  'api/names.c',
  'api/options.c',
  'api/send.c',
  'api/stats.c',
  'core/auto/links.c',
  'core/affinity.c',
  'core/connection.c',
  'core/dial.c',
  'core/endpoint.c',
  'core/engine.c',
  'core/event.c',
  'core/handle.c',
  'core/handshake.c',
  'core/inbox.c',
  'core/library.c',
  'core/link.c',
  'core/liveness.c',
  'core/lock.c',
  'core/operation.c',
  'core/outbox.c',
  'core/quick.c',
  'core/region.c',
  'core/route.c',
  'core/stash.c',
  'core/stream/carrier.c',
  'core/stream/greeting.c',
  'core/stream/input.c',
  'core/stream/output.c',
  'core/upcalls.c',
  'core/waiters.c',
  'proto/message.c',
  'proto/native.c',
  'proto/protocol.c',
  'proto/rma_target.c',
  'proto/transfer.c',
  'sys/identity.c',
)

libcci = shared_library('cci',
  engine_sources, host_sources, address_sources, catalog_sources, util_sources,
  include_directories: internal_inc,
  c_args: strict_args + whole_program_args,
  link_args: whole_program_args + bind_now_args,
  dependencies: [threads_dep, dl_dep],
  gnu_symbol_visibility: 'hidden',
  soversion: '2',
  version: '2.3.0',
  install: true,
)

cci_dep = declare_dependency(link_with: libcci, include_directories: public_inc)
meson.override_dependency('cci', cci_dep)

import('pkgconfig').generate(libcci,
  description: 'Messaging and remote memory access for clusters')
