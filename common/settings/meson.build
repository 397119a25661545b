settings_sources = files('ini.c', 'keys.c', 'layers.c', 'values.c')
