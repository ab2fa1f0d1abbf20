#!/bin/bash
# Builds a .deb and a tarball in target/dist. See docs/install.md.
#
#   deploy/package.sh            builds the release binary and packages it
#   deploy/package.sh BINARY     packages a binary that is already built
set -euo pipefail
umask 022

fail() { echo "$1" >&2; exit 2; }

[ $# -le 1 ] || fail "usage: deploy/package.sh [BINARY]"
[ $# -eq 0 ] || [[ -f $1 && -x $1 ]] || fail "$1 is not a program. Usage: deploy/package.sh [BINARY]"
command -v cargo-deb >/dev/null || fail "cargo-deb is missing. Run: cargo install --locked cargo-deb"
command -v dpkg-shlibdeps >/dev/null || fail "dpkg-shlibdeps is missing. Run: apt install dpkg-dev"

binary=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
if [ -z "$binary" ]; then
    cargo build --locked --release --target-dir target
    binary=target/release/bibpipe
fi

# Laid out like /usr/local. The assets in Cargo.toml say where the .deb puts each file.
files=target/dist/files
rm -rf target/dist
install -D "$binary" $files/bin/bibpipe
strip $files/bin/bibpipe
install -D -m 644 -t $files/lib/systemd/system deploy/bibpipe.service
install -D -m 644 -t $files/share/doc/bibpipe README.md LICENSE
# The manual links to the built-in sets and the example pipes.
cp -r --no-preserve=mode docs enrichment normalization-rules pipes $files/share/doc/bibpipe/

generate() {
    mkdir -p "$(dirname "$files/share/$2")"
    $files/bin/bibpipe completions "$1" >"$files/share/$2"
}
generate --man man/man1/bibpipe.1
generate bash bash-completion/completions/bibpipe
generate zsh zsh/site-functions/_bibpipe
generate fish fish/vendor_completions.d/bibpipe.fish

version=$($files/bin/bibpipe --version | cut -d ' ' -f 2)
name=bibpipe-$version-linux-$(uname -m)
tar --create --gzip --file "target/dist/$name.tar.gz" --directory target/dist \
    --owner=0 --group=0 --sort=name --transform "s,^files,$name," files
cargo deb --no-build --no-strip --fast --quiet --output target/dist/ >/dev/null

rm -r $files
ls target/dist/*
