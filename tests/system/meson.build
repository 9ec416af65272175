test('system',
  executable('system', 'affinity.c', 'facts.c', 'limits.c', 'logging.c', 'main.c', 'pages.c',
    dependencies: support_dep,
  ),
  depends: plugin_targets,
  suite: 'system',
  timeout: 120,
)
