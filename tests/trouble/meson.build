trouble_subject = executable('subject', 'subject.c', dependencies: cci_dep)

# Only cci-top has the library's threads do anything new.
foreach name : under_tsan ? ['top'] : ['ping', 'top']
  test('trouble-' + name, find_program('python3'),
    args: ['-B', files(name + '.py')],
    env: {
      'CCI_INFO': cci_info.full_path(),
      'CCI_RUN': cci_run.full_path(),
      'CCI_TOP': cci_top.full_path(),
      'HAS_KEYS': has_openssl.to_string(),
      'SANITIZER': get_option('b_sanitize'),
      'SUBJECT': trouble_subject.full_path(),
    },
    depends: [cci_info, cci_run, cci_top, libcci_preload, plugin_targets, trouble_subject],
    suite: 'trouble',
    timeout: 600,
  )
endforeach
