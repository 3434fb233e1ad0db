#!/usr/bin/env bash
# Installs pyvider's provider in a virtual environment at $1, with a launcher in $1/launcher.
set -euo pipefail
venv=$1
requirements=$(dirname "${BASH_SOURCE[0]}")/requirements.txt
launcher=$venv/launcher/terraform-provider-pyvider

# The copy is made last, so an install that was cut short has none.
if cmp -s "$requirements" "$venv/requirements.txt"; then
  exit
fi
echo "installing pyvider"
python3 -m venv --clear "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps -r "$requirements"
mkdir "$venv/launcher"
cat >"$launcher" <<'SCRIPT'
#!/bin/sh
# pyvider serves under its own name only when a launcher passes the cookie on.
export PLUGIN_MAGIC_COOKIE_VALUE="$TF_PLUGIN_MAGIC_COOKIE"
exec "$(dirname "$0")/../bin/pyvider" provide "$@"
SCRIPT
chmod +x "$launcher"
cp "$requirements" "$venv/requirements.txt"
