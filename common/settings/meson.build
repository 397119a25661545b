settings_sources = files()
