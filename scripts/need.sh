#!/bin/sh
# Installs the Debian package of each PROGRAM:PACKAGE whose program is not on PATH.
set -eu

missing=""
for pair in "$@"; do
    program="${pair%%:*}"
    if [ -z "$program" ] || ! command -v "$program" >/dev/null; then
        missing="$missing ${pair##*:}"
    fi
done
[ -n "$missing" ] || exit 0

sudo=""
[ "$(id -u)" = 0 ] || sudo="sudo"
if ! command -v apt-get >/dev/null || ! command -v "${sudo:-apt-get}" >/dev/null; then
    echo "Install these with your system's package manager, then run make again:$missing" >&2
    exit 1
fi
echo "Installing with ${sudo:+sudo }apt-get:$missing" >&2
$sudo apt-get update -qq
# shellcheck disable=SC2086  # One word for each package.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
