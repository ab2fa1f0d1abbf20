# Starts a throwaway PostgreSQL on loopback and names it in BIBPIPE_TEST_POSTGRES.
# Source it as root; `stop_postgres` ends it.
postgres_bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
postgres_data=$(mktemp -d)
postgres_port=${POSTGRES_PORT:-54329}
chown postgres "$postgres_data"
as_postgres() { (cd / && runuser -u postgres -- "$postgres_bin/$1" -D "$postgres_data" "${@:2}" >/dev/null); }
stop_postgres() { as_postgres pg_ctl stop -m immediate; rm -rf "$postgres_data"; }

as_postgres initdb --username bibpipe --auth trust --encoding UTF8 --locale C.UTF-8
as_postgres pg_ctl start --wait --log "$postgres_data/log" \
    -o "-h 127.0.0.1 -p $postgres_port -k $postgres_data -N 300"
export BIBPIPE_TEST_POSTGRES=postgres://bibpipe@127.0.0.1:$postgres_port/postgres
