sm_sources = files(
  '../../lib/sys/tunables.c',
  'attention.c',
  'fetch.c',
  'hello.c',
  'listener.c',
  'memory.c',
  'names.c',
  'pipe.c',
  'plugin.c',
  'traffic.c',
)
