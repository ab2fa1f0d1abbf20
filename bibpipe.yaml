# yaml-language-server: $schema=schemas/site.json
# Settings for the whole site. All are optional.

# Holds a delivery that would delete, gut or age more than this percent of its source.
hold_when: {deleted: 25, shrunk: 25, older: 25}

# These are the defaults.
# database: var/catalog.sqlite     # or postgres://bibpipe:${DATABASE_PASSWORD}@db.example/catalog
# matching: default                # or strict, primo, or a profile of your own
# keep_files_days: 30              # how long each run's harvested files are kept
# keep_history_days: 90            # how long earlier versions are kept, and runs can be undone
