sm_sources = files(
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
