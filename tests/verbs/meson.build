test('verbs-credit',
  executable('unit_credit', 'unit_credit.c', verbs_credit_sources,
    include_directories: [internal_inc, plugin_inc],
    dependencies: support_dep,
  ),
  suite: 'verbs',
)
if has_verbs
  unit_device = executable('unit_device', 'unit_device.c',
    dependencies: [support_dep, dl_dep, verbs_deps],
    link_args: '-Wl,--no-as-needed',
    export_dynamic: true,
  )
endif
