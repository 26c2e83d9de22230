# Hands a hook to Proof Replay. It never fails.

# The project's own settings do so already.
grep -qs 'proof-replay/hook' "$CLAUDE_PROJECT_DIR/.claude/settings.local.json" && exit 0

launcher="${XDG_DATA_HOME:-$HOME/.local/share}/proof-replay/hook"
[ -x "$launcher" ] && exec "$launcher" claude
if command -v proof-replay > /dev/null; then
  proof-replay hook claude
elif grep -q '"hook_event_name": *"SessionStart"'; then
  echo '{"systemMessage": "Proof Replay: the proof-replay command is not on PATH, so nothing is recorded."}'
fi
exit 0
