# `meson compile slurm-yield-update-po` renews the template and the translations.
import('i18n').gettext(meson.project_name(), preset: 'glib',
                       args: ['--add-location=file', '--copyright-holder=The slurm-yield authors'])
