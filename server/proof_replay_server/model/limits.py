"""Every size past which input is refused or left unread. docs/configuration.md lists them."""

MIB = 1024 * 1024

MAX_FILE_BYTES = 2 * MIB
MAX_EVENT_BYTES = 1 * MIB
MAX_JSON_DEPTH = 64
MAX_RECORDING_BYTES = 256 * MIB
MAX_BUILD_FILE_BYTES = 32 * MIB
