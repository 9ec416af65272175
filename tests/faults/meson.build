test('faults',
  executable('faults', 'calls.c', 'heap.c', 'main.c', 'opening.c', 'scenario.c', 'traffic.c',
    dependencies: [support_dep, dl_dep],
    export_dynamic: true,
  ),
  depends: plugin_targets,
  suite: 'faults',
  timeout: 300,
)
