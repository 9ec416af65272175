under = find_program('under')
passing = files('support/passing.c')

player = executable('player', 'differential/agent.c', 'differential/player.c', passing,
  include_directories: support_inc,
  dependencies: threads_dep,
  override_options: 'optimization=1',
)
differential = executable('test-differential', 'differential/main.c', dependencies: support_dep)

behaviour = executable('test-behaviour', 'behaviour/closing.c', 'behaviour/descriptors.c',
  'behaviour/escapes.c', 'behaviour/fixtures.c', 'behaviour/leftovers.c', 'behaviour/main.c',
  'behaviour/processes.c', 'behaviour/sandboxes.c', 'behaviour/signals.c', 'behaviour/strangers.c',
  'behaviour/threads.c', 'behaviour/waits.c', passing,
  link_with: shared_library('pidfd_spawn', 'support/pidfd_spawn.c', dependencies: dl_dep),
  include_directories: internal_inc,
  c_args: '-DIS_PLAIN_BUILD=@0@'.format(is_plain_build.to_int()),
  dependencies: [support_dep, dl_dep],
)

preload_test = {'depends': plugin_targets + libcci_preload, 'suite': 'preload', 'timeout': 300}
test('preload-kernel', behaviour, kwargs: preload_test)
foreach path : ['sm', 'sock']
  test('preload-' + path, under, args: [cci_run, path, behaviour], kwargs: preload_test)
endforeach
test('preload-differential', differential, args: [player, under.full_path(), cci_run, 'sm'],
  kwargs: preload_test)
