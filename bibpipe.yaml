# yaml-language-server: $schema=schemas/site.json
# Settings for the whole site. All are optional; these are the defaults.

# database: var/catalog.sqlite     # or postgres://bibpipe:${DATABASE_PASSWORD}@db.example/catalog
# matching: default                # or strict, primo, or a profile of your own
# keep_files_days: 30              # how long each run's harvested files are kept
