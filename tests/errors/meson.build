test('errors',
  executable('errors', 'arguments.c', 'groups.c', 'main.c', '../faults/calls.c',
    dependencies: [support_dep, dl_dep],
    export_dynamic: true,
  ),
  depends: plugin_targets,
  suite: 'errors',
  timeout: 300,
)

if has_libfabric
  test('errors-libfabric',
    executable('errors-libfabric', 'provider_memory.c', '../faults/heap.c',
      objects: libfabric_api.extract_objects('api/fixture.c', 'api/pairs.c', 'api/transfers.c'),
      dependencies: [support_dep, libfabric_dep, dl_dep],
      export_dynamic: true,
    ),
    env: {'FI_PROVIDER_PATH': libfabric_provider_dir, 'FI_PROVIDER': 'cci'},
    depends: [plugin_targets, libfabric_provider],
    suite: 'errors',
    timeout: 300,
  )
endif
