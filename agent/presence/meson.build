presence_sources = files()
