"""Trees that share their entries in memory, and are stored as differences."""

import json
import math
import random
import sqlite3
import zlib
from contextlib import closing

import pytest

from proof_replay_server.evidence.plan import encode_plan
from proof_replay_server.languages.registry import Languages
from proof_replay_server.ledger.blobs import BlobStore, hash_of_value
from proof_replay_server.ledger.database import LedgerDatabase
from proof_replay_server.ledger.trees import TreeStore
from proof_replay_server.model.errors import LedgerDamaged
from proof_replay_server.model.layered import layered, paths_where
from proof_replay_server.model.trees import apply_delta, content_hash, delta_between

pytestmark = pytest.mark.unit
FILES = 1000


def history(seed, length, sizes=(1, 2, 3)):
    """Plain trees, each with the delta that made it."""
    chance = random.Random(seed)
    tree = {f"src/{n}.js": content_hash(b"%d" % n) for n in range(FILES)}
    yield tree, tree
    for _ in range(length):
        paths = [f"src/{chance.randrange(FILES + 50)}.js" for _ in range(chance.choice(sizes))]
        delta = {path: content_hash(chance.randbytes(4)) if chance.random() < 0.8 else None for path in paths}
        tree = {path: digest for path, digest in (tree | delta).items() if digest}
        yield tree, delta


@pytest.fixture
def blobs(tmp_path):
    with closing(LedgerDatabase(tmp_path / "ledger.db")) as database:
        with database.transaction() as db:
            connection = db.conn
        connection.execute("PRAGMA synchronous = OFF")
        yield BlobStore(database)


def store_all(blobs, trees):
    store, stored, newest = TreeStore(blobs), {}, None
    for tree, _ in trees:
        newest = store.put(tree, like=newest)
        stored[newest] = tree
    return stored


def is_seventh(path):
    return path.endswith("7.js")


def test_a_layered_tree_behaves_as_a_plain_one():
    chance, seen, own = random.Random(1), [], {}
    for plain, delta in history(1, 60, (0, 1, 40)):
        own = apply_delta(layered(dict(own)) if chance.random() < 0.2 else own, delta)
        assert (dict(own), len(own), hash_of_value(own)) == (plain, len(plain), hash_of_value(plain))
        assert all((path in own, own.get(path)) == (path in plain, plain.get(path)) for path in delta)
        assert sorted(paths_where(own, is_seventh)) == sorted(filter(is_seventh, plain))
        seen.append((own, plain))
        other, other_plain = chance.choice(seen)
        differing = {path: plain.get(path) for path, _ in plain.items() ^ other_plain.items()}
        assert delta_between(other, own) == delta_between(other_plain, own) == differing


def test_chains_stay_short_and_few_entries_are_stored(blobs):
    stored = store_all(blobs, history(2, 150))
    for digest, tree in list(stored.items())[::5]:
        assert digest == hash_of_value(tree)
        assert TreeStore(blobs).get(digest) == blobs.get_value(digest, dict[str, str]) == tree
        assert len(blobs.layers_of(digest)) <= math.log2(FILES) + 1
    assert sum(not blobs.base_of(digest) for digest in stored) == 1
    assert sum(len(blobs.entries_of(digest)[0]) for digest in stored) < FILES + 15 * len(stored)


def test_a_large_change_is_not_stored_again_with_each_small_one(blobs):
    (first, _), (switched, _) = history(3, 1, (300,))
    trees = [first, switched, *(switched | {"new.js": str(n)} for n in range(20)), first | {"new.js": "back"}]
    sizes = [len(blobs.entries_of(digest)[0]) for digest in store_all(blobs, ((tree, {}) for tree in trees))]
    assert sizes[2:] == [1] * 21


@pytest.mark.parametrize("seed", range(3))
def test_a_sweep_keeps_the_bases_and_files_of_kept_trees_and_nothing_else(blobs, seed):
    stored = store_all(blobs, history(seed, 40, (1, 3, 20, 400)))
    kept = set(random.Random(seed).sample(list(stored), 4))
    bases = {base for digest in kept for base, _ in blobs.layers_of(digest)}
    assert bases > kept
    assert TreeStore(blobs).files_of(kept) == {file for digest in kept for file in stored[digest].values()}
    blobs.drop_all_but(kept, put_since=math.inf)
    assert {digest for digest in stored if blobs.stored(digest)} == bases
    assert all(TreeStore(blobs).get(digest) == stored[digest] for digest in kept)


def test_a_tree_is_stored_whole_if_its_base_was_collected_meanwhile(blobs):
    store, ((first, _), (second, _)) = TreeStore(blobs), history(4, 1)
    base = store.put(first, like=None)
    blobs.drop_all_but(set(), put_since=math.inf)
    assert TreeStore(blobs).get(store.put(second, like=base)) == second


@pytest.mark.parametrize("change", ["content = :other", "base = hash", "base = NULL", "base = 'gone'"])
def test_an_altered_difference_is_noticed(blobs, tmp_path, change):
    digest = list(store_all(blobs, history(5, 1)))[-1]
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as ledger, ledger:
        ledger.execute("DROP TRIGGER blobs_no_update")
        ledger.execute(f"UPDATE blobs SET {change} WHERE base IS NOT NULL", {"other": zlib.compress(b'{"a": "b"}')})
    for read in (TreeStore(blobs).get, blobs.get):
        with pytest.raises(LedgerDamaged):
            read(digest)


def test_a_patched_plan_lists_the_same_scripts_as_a_new_one():
    languages, own = Languages(lambda _: None), layered({})
    assert json.loads(encode_plan(own, languages, [], 0, counts_calls=False))["unchanged"] == {}
    for plain, delta in history(6, 8, (0, 1, 400)):
        own = apply_delta(own, delta | {"a.md": "1", 'z"\u00e9.js': "2"}) if own else layered(plain)
        late = min(plain)
        plan = json.loads(encode_plan(own, languages, [], 0, counts_calls=False, unplanned=[late]))
        assert plan["changed"] == {late: {"hash": plain[late]}}
        assert plan["unchanged"] == {path: own[path][:16] for path in own if path not in ("a.md", late)}
