//! Opens archives, splits files into records, and reads and writes each record format.
