#!/bin/bash
# Packages the given binary, and follows docs/install.md with the .deb and the tarball. Needs root.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/package.sh "$1"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; dpkg --purge bibpipe' EXIT

dpkg --install target/dist/*.deb
chown bibpipe:bibpipe "$scratch"
runuser -u bibpipe -- /usr/bin/bibpipe init "$scratch/site"
runuser -u bibpipe -- /usr/bin/bibpipe --site "$scratch/site" run --all
man bibpipe | grep 'BIBPIPE RUN'
ls /usr/share/{bash-completion/completions/bibpipe,zsh/vendor-completions/_bibpipe} \
    /usr/share/{fish/vendor_completions.d/bibpipe.fish,doc/bibpipe/copyright}
systemd-analyze verify bibpipe.service
# Installing must not turn the service on.
[ "$(systemctl is-enabled bibpipe)" = disabled ]

tar --extract --file target/dist/*.tar.gz --directory "$scratch" --strip-components=1 --no-overwrite-dir
runuser -u bibpipe -- "$scratch/bin/bibpipe" --site "$scratch/site" status
