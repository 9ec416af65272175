tcp_sources = files(
  'address.c',
  'dial.c',
  'input.c',
  'listener.c',
  'output.c',
  'pipe.c',
  'plugin.c',
  'progress.c',
  'settings.c',
  'sockets.c',
)
