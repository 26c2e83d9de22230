"""One unary gRPC call over a Unix socket. Importing grpc would take ten times as long as the whole hook."""

import _socket
import time

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 8
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_INITIAL_WINDOW_SIZE = b"\0\4"
_FIRST_WINDOW = 65_535
_LARGE_WINDOW = 2**30
_FRAME_BYTES = 16_384


def encode_fields(*values: bytes | bool) -> bytes:
    """Encodes the values as a protobuf message whose fields are numbered from 1."""
    parts = []
    for number, value in enumerate(values, 1):
        if isinstance(value, bytes):
            parts += [bytes([number << 3 | 2]), _varint(len(value)), value]
        else:
            parts.append(bytes([number << 3, value]))
    return b"".join(parts)


def decode_strings(message: bytes) -> dict[int, bytes]:
    """Decodes a protobuf message that has only string fields, and returns them by field number."""
    fields, position = {}, 0
    while position < len(message):
        number, length, shift = message[position] >> 3, 0, 0
        while True:
            position += 1
            length |= (message[position] & 127) << shift
            shift += 7
            if message[position] < 128:
                break
        fields[number] = message[position + 1 : position + 1 + length]
        position += 1 + length
    return fields


def call(socket_path: bytes, method: bytes, request: bytes, deadline: float, greet_by: float = 0) -> bytes:
    """The reply's message. Raises OSError if there is none by the `time.monotonic()` deadline.

    `greet_by` is a deadline for the server's first frame, which gRPC's own threads send however busy the daemon is.
    """
    greet_by = min(greet_by or deadline, deadline)
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(max(0.001, greet_by - time.monotonic()))
        connection.connect(socket_path)
        return _exchange(connection, method, b"\0" + len(request).to_bytes(4) + request, greet_by, deadline)
    finally:
        connection.close()


def greets(socket_path: bytes, seconds: float) -> bool:
    """False for a frozen daemon, whose connections only the kernel accepts. Raises OSError if nothing listens."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(seconds)
        connection.connect(socket_path)
        connection.sendall(_PREFACE + _frame(_SETTINGS, 0, 0, b""))
        if not connection.recv(1 << 16):
            raise ConnectionResetError("the daemon hung up")
    except (TimeoutError, BlockingIOError):
        return False
    finally:
        connection.close()
    return True


def _exchange(connection: _socket.socket, method: bytes, body: bytes, greet_by: float, deadline: float) -> bytes:
    headers = (
        *((b":method", b"POST"), (b":scheme", b"http"), (b":path", method), (b":authority", b"localhost")),
        *((b"content-type", b"application/grpc"), (b"te", b"trailers")),
    )
    literals = b"".join(b"\0%c%b%c%b" % (len(name), name, len(value), value) for name, value in headers)
    outgoing = [
        _PREFACE,
        _frame(_SETTINGS, 0, 0, _INITIAL_WINDOW_SIZE + _LARGE_WINDOW.to_bytes(4)),
        _frame(_WINDOW_UPDATE, 0, 0, _LARGE_WINDOW.to_bytes(4)),
        _frame(_HEADERS, _END_HEADERS, 1, literals),
    ]
    # HTTP/2 flow control: the total bytes that we may send on the connection, and on the stream past its first window.
    granted, initial_window = [_FIRST_WINDOW, 0], _FIRST_WINDOW
    sent, incoming, reply, until = 0, b"", b"", greet_by
    while True:
        while (end := min(len(body), sent + _FRAME_BYTES, granted[0], initial_window + granted[1])) > sent:
            outgoing.append(_frame(_DATA, _END_STREAM if end == len(body) else 0, 1, body[sent:end]))
            sent = end
        connection.settimeout(max(0.001, until - time.monotonic()))
        connection.sendall(b"".join(outgoing))
        outgoing = []
        received = connection.recv(1 << 16)
        if not received:
            raise ConnectionResetError("the daemon hung up")
        incoming, until = incoming + received, deadline
        while len(incoming) >= (size := 9 + int.from_bytes(incoming[:3])):
            kind, flags, stream, payload = incoming[3], incoming[4], incoming[8], incoming[9:size]
            incoming = incoming[size:]
            if kind == _DATA:
                reply += payload
                if len(reply) == 5 + int.from_bytes(reply[1:5]):
                    return reply[5:]
            elif kind == _WINDOW_UPDATE:
                granted[stream] += int.from_bytes(payload)
            elif kind in (_SETTINGS, _PING) and not flags & _ACK:
                outgoing.append(_frame(kind, _ACK, 0, payload if kind == _PING else b""))
                for offset in range(0, len(payload) if kind == _SETTINGS else 0, 6):
                    if payload[offset : offset + 2] == _INITIAL_WINDOW_SIZE:
                        initial_window = int.from_bytes(payload[offset + 2 : offset + 6])
            elif kind == _RESET or (kind == _HEADERS and flags & _END_STREAM):
                raise ConnectionAbortedError("the daemon refused the call")


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
