preload_support_sources = files('support/passing.c')

player = executable('player', 'differential/agent.c', 'differential/player.c', preload_support_sources,
  include_directories: support_inc,
  dependencies: threads_dep,
  override_options: 'optimization=1',
)
