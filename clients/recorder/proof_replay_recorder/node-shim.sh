# Stands first on PATH as `node`, since NODE_OPTIONS=... in a script or an .npmrc would drop the recorder.
# The lines above set $preload, and $recording unless this is an agent's shell.
export PROOF_REPLAY_RECORDING="${PROOF_REPLAY_RECORDING:-$recording}"
case "$NODE_OPTIONS" in
  *"$preload"*) ;;
  *) export NODE_OPTIONS="$preload${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac

set -f
IFS=:
for folder in $PATH; do
  case "$folder" in
    */.proof-replay/spool/* | */proof-replay/bin) ;;
    *) [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@" ;;
  esac
done
echo "node: command not found" >&2
exit 127
