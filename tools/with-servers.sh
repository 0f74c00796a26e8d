#!/usr/bin/env bash
# Runs a command with new PostgreSQL and MariaDB servers on loopback, and with
# Spark's home set. The tests use none otherwise, so they never reach a server
# of yours.
set -euo pipefail

folder=$(mktemp -d)
# Neither server will run as root.
as_owner=()
if [ "$(id -u)" = 0 ]; then
  chown nobody "$folder"
  as_owner=(runuser -u nobody --)
fi
server() { (cd "$folder" && "${as_owner[@]}" "$@" -D data >/dev/null); }
free_port() { Rscript -e 'cat(parallelly::freePort())'; }
finish() {
  if [ -e "$folder/data/postmaster.pid" ]; then server pg_ctl stop -m fast; fi
  if [ -e "$folder/mariadb.pid" ]; then kill "$(cat "$folder/mariadb.pid")"; fi
  wait
  rm -rf "$folder"
}
trap finish EXIT

export PGHOST=127.0.0.1 PGUSER=rosebud PGDATABASE=postgres PGPORT PGPASSWORD
PGPORT=$(free_port)
PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
echo "$PGPASSWORD" >"$folder/password"
server initdb -U "$PGUSER" -A scram-sha-256 --pwfile=password -E UTF8 \
  --locale=C --no-sync
server pg_ctl start -l log -o "-h $PGHOST -p $PGPORT -k '' -F"

export ROSEBUD_TEST_MARIADB
ROSEBUD_TEST_MARIADB=$(free_port)
mariadb=(--no-defaults --datadir="$folder/mariadb" --innodb-log-file-size=8M)
"${as_owner[@]}" mariadb-install-db "${mariadb[@]}" --skip-test-db \
  --skip-name-resolve >/dev/null
cat >"$folder/mariadb.sql" <<SQL
CREATE DATABASE rosebud CHARACTER SET utf8mb4;
GRANT ALL ON *.* TO rosebud@'127.0.0.1' IDENTIFIED BY '$PGPASSWORD';
SQL
PATH=$PATH:/usr/sbin "${as_owner[@]}" mariadbd "${mariadb[@]}" \
  --bind-address=127.0.0.1 --port="$ROSEBUD_TEST_MARIADB" --skip-name-resolve \
  --socket="$folder/mariadb.sock" --pid-file="$folder/mariadb.pid" \
  --init-file="$folder/mariadb.sql" 2>"$folder/mariadb.log" &
until grep -qs 'ready for connections' "$folder/mariadb.log"; do
  kill -0 $!
  sleep 0.2
done

export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1 ROSEBUD_TEST_GATEWAY
SPARK_HOME=$(find_spark_home.py)
# On its usual port, sparklyr would join any gateway that is running already.
ROSEBUD_TEST_GATEWAY=$(free_port)
"$@"
