# Under a sanitizer the heap is not the C library's, and freed memory is held back.
if not is_plain_build
  subdir_done()
endif

soak = executable('soak',
  'content.c', 'gauge.c', 'heap.c', 'main.c', 'postcard.c', 'session.c', 'side.c', 'visit.c',
  dependencies: support_dep,
  export_dynamic: true,
)

alias_target('soak-programs', soak, plugin_targets)

soak_runs = [['sock'], ['tcp'], ['sm'], ['auto']]
if has_openssl
  soak_runs += [['sock', 'keyed'], ['tcp', 'keyed']]
endif
foreach run : soak_runs
  test('soak-' + '-'.join(run), soak,
    args: ['3', run],
    depends: plugin_targets,
    suite: 'soak',
    timeout: 300,
  )
endforeach
