#!/usr/bin/env bash
# Prints the licence texts of all that is linked into ncpd for the GOOS and GOARCH in the environment.
set -euo pipefail
cd "$(dirname "$0")/.."

show() { printf '\n\n======== %s ========\n\n' "$1" && cat "$2"; }

echo "ncpd contains the following works of others, under these terms."
goroot=$(go env GOROOT)
# Debian's Go keeps its licence among the documentation.
licence=$goroot/LICENSE
[ -f "$licence" ] || licence=/usr/share/doc/golang-${goroot##*/go-}-go/copyright
show "Go and its standard library" "$licence"

# A licence may lie beside a package, or in any folder above it in its module.
go list -deps -f '{{if and .Module (not .Module.Main)}}{{.Module.Path}}|{{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}' ./cmd/ncpd |
	while IFS='|' read -r module version top dir; do
		found=
		while [ ${#dir} -ge ${#top} ]; do
			for file in "$dir"/{LICEN[CS]E,COPYING,NOTICE,PATENTS}*; do
				[ -f "$file" ] && found=1 && echo "$module $version: ${file#"$top"/}|$file"
			done
			dir=${dir%/*}
		done
		[ -n "$found" ] || { echo "$module has no licence file: find its terms before you distribute it" >&2; exit 1; }
	done | LC_ALL=C sort -u | while IFS='|' read -r title file; do show "$title" "$file"; done

show "The Go fonts" "$(go list -m -f '{{.Dir}}' golang.org/x/image)/font/gofont/ttfs/README"
