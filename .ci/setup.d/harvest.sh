#!/bin/bash
# The servers that the harvest tests start on loopback, each with its own configuration.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    idzebra-2.0-common idzebra-2.0-utils libidzebra-2.0-mod-grs-marc libidzebra-2.0-mod-grs-xml \
    openssh-server openssl python3-pyftpdlib tzdata vsftpd
mkdir -p /run/sshd /var/run/vsftpd/empty

# For the password logins. It has no shell, and no password except while its test runs.
id bibpipe-sftp >/dev/null 2>&1 ||
    useradd --no-create-home --home-dir / --shell /usr/sbin/nologin --password '*' bibpipe-sftp

[ -x /opt/seaweedfs/bin/weed ] || micromamba create -y -q -p /opt/seaweedfs -c conda-forge seaweedfs
