#!/usr/bin/env bash
# Adds the bundle in this folder to the desktop's application menu, for the current user.
set -euo pipefail
bundle="$(cd "$(dirname "$0")" && pwd)"
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
entry="$(cat "$bundle/geomodeler.desktop")"
mkdir -p "$menu"
printf '%s\n' "${entry//BUNDLE/"$bundle"}" > "$menu/geomodeler.desktop"
echo "Added Geomodeler to the application menu."
