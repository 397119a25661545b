time_sources = files('calendar.c', 'holidays.c', 'moment.c', 'scan.c', 'span.c', 'week.c')
