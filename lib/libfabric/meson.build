libfabric_dep = dependency('libfabric', version: '>=1.17', required: get_option('libfabric'))
has_libfabric = libfabric_dep.found()
if not has_libfabric
  subdir_done()
endif

# libfabric unloads a provider that it has filtered out, or at exit, when threads may still run.
libfabric_provider = shared_module('cci-fi',
  'atomics.c',
  'av.c',
  'binding.c',
  'calls.c',
  'cntr.c',
  'connect.c',
  'cq.c',
  'directory.c',
  'dispatch.c',
  'domain.c',
  'drain.c',
  'ep.c',
  'eq.c',
  'fabric.c',
  'greeting.c',
  'info.c',
  'memory.c',
  'messages.c',
  'name.c',
  'offer.c',
  'passive.c',
  'port.c',
  'provider.c',
  'requests.c',
  'rma.c',
  'tagged.c',
  'watch.c',
  '../sys/clock.c',
  '../sys/lock.c',
  '../util/stdio_guard.c',
  '../util/table.c',
  include_directories: internal_inc,
  c_args: strict_args + whole_program_args + '-Wno-unused-parameter',
  link_args: whole_program_args + bind_now_args + '-Wl,-z,nodelete',
  dependencies: [cci_dep, libfabric_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'libfabric',
  install_rpath: '$ORIGIN/..',
)
libfabric_provider_dir = meson.current_build_dir()
