test('auto',
  executable('auto', 'choice.c', 'main.c', 'slow_path.c', 'uris.c', '../network/testbed.c',
    dependencies: support_dep,
  ),
  depends: plugin_targets,
  suite: 'auto',
  timeout: 300,
  priority: priority_long,
)
