#!/bin/bash
# The browser that the console's tests drive, and the proxy that gives it TLS.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    chromium chromium-driver fonts-liberation nginx openssl
