project('cci', 'c',
  version: '3.0.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'optimization=3', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DCCI_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

# Everything but the tests is built with these. -Dwerror=true makes them errors.
strict_args = cc.get_supported_arguments(
  '-Wpedantic', '-Wconversion', '-Wsign-conversion', '-Wshadow', '-Wstrict-prototypes',
  '-Wmissing-prototypes', '-Wold-style-definition', '-Wformat=2', '-Wundef', '-Wvla',
  '-Wwrite-strings', '-Wpointer-arith', '-Wimplicit-fallthrough',
)

# The paths of a message cross many small files, so an optimized gcc build inlines across them.
whole_program_args = []
if cc.get_id() == 'gcc' and get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none'
  whole_program_args = cc.get_supported_arguments('-flto=auto', '-fno-plt')
  # x86's string instructions take longer to start than a small struct takes to fill.
  whole_program_args += cc.get_supported_arguments('-mstringop-strategy=libcall')
endif
bind_now_args = cc.get_supported_link_arguments('-Wl,-z,now')

threads_dep = dependency('threads')
dl_dep = cc.find_library('dl', required: false)
# Debian ships no pkg-config file for libev.
ev_dep = cc.find_library('ev', has_headers: 'ev.h')

public_inc = include_directories('include')
internal_inc = include_directories('include', 'lib')

install_headers('include/cci.h')
install_headers('include/cci/ext.h', 'include/cci/ctp.h', subdir: 'cci')

subdir('lib')
subdir('plugins')
subdir('tools')
subdir('examples')
subdir('bench')
subdir('man')

check_dep = dependency('check', required: get_option('tests'))
if check_dep.found()
  subdir('tests')
endif
