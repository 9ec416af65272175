example_plugin = shared_module('cci_ctp_tiny', 'tiny.c',
  name_prefix: '',
  include_directories: public_inc,
  c_args: strict_args,
)
example_plugin_dir = meson.current_build_dir()
