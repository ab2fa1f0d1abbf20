#!/bin/bash
# The tools that build the packages and check them.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    adduser man-db systemd tzdata
command -v cargo-deb >/dev/null || cargo install --locked --debug --quiet cargo-deb
