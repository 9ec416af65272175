python = find_program('python3', required: false)
if not python.found()
  warning('there is no python3, so the man pages are left out')
  subdir_done()
endif

make_pages = [python, '-B', files('make_pages.py'), files('pages.ini')]
page_files = run_command(make_pages, '--list', check: true).stdout().split()
page_directories = []
foreach name : page_files
  page_directories += get_option('mandir') / 'man' + name.split('.')[-1]
endforeach

man_pages = custom_target('man-pages',
  command: [make_pages, '--into', '@OUTDIR@', '--version', meson.project_version(),
    '--depfile', '@DEPFILE@'],
  output: page_files,
  depfile: 'man-pages.d',
  depend_files: files('headers.py', 'roff.py'),
  install: true,
  install_dir: page_directories,
  install_tag: 'man',
)
