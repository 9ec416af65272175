if get_option('b_sanitize') != 'none' or not is_variable('man_pages')
  subdir_done()
endif

manual_env = {
  'BUILD_ROOT': meson.project_build_root(),
  'LIBCCI': libcci.full_path(),
  'CC': ' '.join(cc.cmd_array()),
}
manual_targets = {
  'links': [],
  'pages': [man_pages, libcci, plugin_targets, cci_info, cci_perf, cci_run, cci_top],
  'samples': [libcci, plugin_targets, examples],
}
foreach name, targets : manual_targets
  test('manual-' + name, python,
    args: ['-B', files(name + '.py')],
    env: manual_env,
    depends: targets,
    suite: 'manual',
    timeout: 300,
  )
endforeach
