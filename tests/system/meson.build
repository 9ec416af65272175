test('system',
  executable('system', 'affinity.c', 'exiting.c', 'facts.c', 'limits.c', 'logging.c', 'main.c',
    'pages.c',
    dependencies: support_dep,
  ),
  depends: plugin_targets,
  suite: 'system',
  timeout: 120,
)

# It links neither library, so that it can unload them.
test('unloading',
  executable('unloading', 'unloading.c',
    include_directories: public_inc,
    c_args: ['-DLIBCCI="@0@"'.format(libcci.full_path()),
      '-DHAS_LIBFABRIC=@0@'.format(has_libfabric.to_int())],
    dependencies: [check_dep, dl_dep, libfabric_dep.partial_dependency(compile_args: true)],
    export_dynamic: true,
  ),
  env: has_libfabric ? {'FI_PROVIDER_PATH': libfabric_provider_dir} : {},
  depends: [libcci, plugin_targets, has_libfabric ? libfabric_provider : []],
  suite: 'system',
  timeout: 120,
)
