#!/usr/bin/env bash
# Runs a command beside throw-away PostgreSQL and MariaDB servers, for the tests of as_sql():
#
#   tools/databases.sh Rscript tools/test.R
#
# The servers open no port. They listen on sockets in a temporary folder, which the tests find
# through SAFEPOLICY_POSTGRESQL and SAFEPOLICY_MARIADB, and are stopped when the command ends.
set -euo pipefail
folder=$(mktemp -d)
chmod 711 "$folder"
export SAFEPOLICY_POSTGRESQL=$folder/postgresql SAFEPOLICY_MARIADB=$folder/mariadb/socket
mkdir -m 700 "$folder/postgresql" "$folder/mariadb"
mariadb_pid=

# Debian keeps the servers off a user's path.
for programs in /usr/sbin /usr/lib/postgresql/*/bin; do PATH=$programs:$PATH; done

# PostgreSQL refuses to run as root.
as_owner() {
  if ((EUID == 0)); then (cd "$folder" && runuser -u nobody -- "$@"); else "$@"; fi
}

start_postgresql() {
  local data=$SAFEPOLICY_POSTGRESQL/data
  if ((EUID == 0)); then chown nobody "$SAFEPOLICY_POSTGRESQL"; fi
  as_owner initdb -D "$data" -U postgres -A trust -E UTF8 --no-locale --no-sync &&
    as_owner pg_ctl start -w -D "$data" \
      -o "-k '$SAFEPOLICY_POSTGRESQL' -p 5432 -c listen_addresses= -c fsync=off"
}

start_mariadb() {
  local options=(--no-defaults --datadir="$folder/mariadb/data" --user="$(id -un)")
  mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal --skip-test-db ||
    return
  mariadbd "${options[@]}" --socket="$SAFEPOLICY_MARIADB" --skip-networking \
    --innodb-flush-log-at-trx-commit=0 &
  mariadb_pid=$!
  for _ in {1..120}; do
    mariadb --no-defaults --socket="$SAFEPOLICY_MARIADB" -u root \
      -e 'CREATE DATABASE tests CHARACTER SET utf8mb4' && return
    sleep 0.5
  done
  return 1
}

stop_servers() {
  set +e
  as_owner pg_ctl stop -m immediate -D "$SAFEPOLICY_POSTGRESQL/data"
  if [[ -n $mariadb_pid ]]; then kill "$mariadb_pid" && wait "$mariadb_pid"; fi
  rm -rf "$folder"
}

trap 'stop_servers >/dev/null 2>&1' EXIT
if ! { start_postgresql && start_mariadb; } >"$folder/log" 2>&1; then
  cat "$folder/log" >&2
  exit 1
fi
"$@"
