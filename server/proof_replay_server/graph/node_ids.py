"""Node ids. No position goes into one, so an edit above or inside a node leaves its id as it is."""

from hashlib import blake2b

_KEY_LENGTH = 12


def file_key(path: str) -> str:
    return blake2b(path.encode(), digest_size=_KEY_LENGTH // 2).hexdigest()


def file_node_id(path: str) -> str:
    return f"file:{file_key(path)}"


def project_node_id(folder: str) -> str:
    return f"project:{file_key(folder)}"


def folder_node_id(folder: str) -> str:
    return f"folder:{file_key(folder)}"


def inner_node_id(kind: str, key: str, name: str) -> str:
    """It begins with its file's key, so that a node can be found with no table of them all."""
    return f"{kind}:{key}{blake2b(name.encode(), digest_size=6).hexdigest()}"


def file_key_in(node_id: str) -> str:
    return node_id.partition(":")[2][:_KEY_LENGTH]
