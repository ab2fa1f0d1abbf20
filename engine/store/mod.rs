//! The catalog's database. All SQL is here, written once for SQLite and PostgreSQL.
