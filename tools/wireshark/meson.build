# With the prefix /usr, Wireshark loads it from there by itself.
install_data('cci.lua', install_dir: get_option('libdir') / 'wireshark' / 'plugins')
dissector = files('cci.lua')
