if get_option('desktop')
  subdir('login')
endif
subdir('systemd')
