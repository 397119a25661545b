time_sources = files()
