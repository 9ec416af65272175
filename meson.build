project('cci', 'c',
  version: '4.0.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'optimization=3', 'warning_level=2',
    # On a Debian with no dpkg-dev Meson would choose lib64, where nothing looks.
    'libdir=lib', 'pkgconfig.relocatable=true'],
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
  # Without make, gcc cannot compile the parts of a link at once, and warns of it.
  if not find_program('make', required: false).found()
    whole_program_args += cc.get_supported_arguments('-flto-partition=one')
  endif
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

# The tools find the libraries from their own place, so that an installed tree can be moved.
bin_to_lib = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()
tool_rpath = '$ORIGIN' / bin_to_lib

install_headers('include/cci.h')
install_headers('include/cci/ext.h', 'include/cci/ctp.h', subdir: 'cci')

subdir('lib')
subdir('plugins')
subdir('tools')
subdir('man')

meson.add_install_script('packaging/refresh-loader-cache', get_option('prefix') / get_option('libdir'))

# libcci loads its plugins at run time, so whatever a parent project links to it waits for them too.
meson.override_dependency('cci', declare_dependency(dependencies: cci_dep,
  sources: custom_target(output: 'plugins_are_built.h', command: ['touch', '@OUTPUT@'],
    depends: plugin_targets),
))

check_dep = dependency('check', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if check_dep.found() or not meson.is_subproject()
  subdir('examples')
  subdir('bench')
endif
if check_dep.found()
  subdir('tests')
endif
