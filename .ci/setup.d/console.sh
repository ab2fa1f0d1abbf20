#!/bin/bash
# The browser that the console's test drives.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    chromium chromium-driver fonts-liberation
