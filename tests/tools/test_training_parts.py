from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.training.forward_backward import align
from earmark.training.transcripts import END, NOISE, START, phone_network, spoken_words
from earmark.training.transforms import decorrelation, discriminants
from earmark.training.tying import tie

WAYS = st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=3).map(tuple), min_size=1,
                max_size=2, unique=True)  # fmt: skip


def paths(arcs, node=START):
    if node == END:
        return [()]
    return [(node, *rest) for a, b in arcs if a == node for rest in paths(arcs, b)]


@given(st.lists(WAYS, max_size=3))
def test_network_holds_each_pronunciation_and_pause_once_in_its_true_context(words):
    expected = []
    for ways, pauses in product(product(*words), product((0, 1), repeat=len(words) + 1)):
        said = [(0, 0)] * pauses[0]
        for way, pause in zip(ways, pauses[1:], strict=True):
            said += [((at == 0) + 2 * (at == len(way) - 1), p) for at, p in enumerate(way)]
            said += [(0, 0)] * pause
        around = [0, *(phone if phone > 1 else 0 for _, phone in said), 0]  # Phone 1 is a noise.
        expected.append(
            [[position, around[at], phone, around[at + 2]] if phone > 1 else [0, 0, phone, 0]
             for at, (position, phone) in enumerate(said)]
        )  # fmt: skip
    network = phone_network(words, pause_count=2)
    found = [network.contexts[list(path[1:])].tolist() for path in paths(network.arcs.tolist())]
    assert sorted(found) == sorted(filter(None, expected))


@given(st.integers(1, 9), st.integers(0))
def test_forward_backward_agrees_with_summing_every_path(frames, seed):
    rng = np.random.default_rng(seed)
    likelihoods = rng.uniform(0.1, 1, (frames, 5)).astype(np.float32)
    stay, columns = rng.uniform(0.2, 0.8, 5), rng.integers(5, size=(4, 2))
    arcs = np.array([[START, 0], [START, 1], [0, 1], [0, 2], [1, END], [1, 3], [2, 3], [3, END]])
    arcs = arcs.astype(np.int32)

    total, occupancy, stays = 0.0, np.zeros((frames, 5)), np.zeros(5)
    for path, moves in product(paths(arcs.tolist()), product((0, 1), repeat=frames - 1)):
        chain = columns[list(path[1:])].ravel()
        if sum(moves) == len(chain) - 1:
            steps = np.cumsum([0, *moves])
            held = [chain[a] for a, b in pairwise(steps) if a == b]
            chance = likelihoods[np.arange(frames), chain[steps]].prod(dtype=float)
            chance *= stay[held].prod() * (1 - stay[chain[:-1]]).prod()
            total += chance
            occupancy[np.arange(frames), chain[steps]] += chance
            np.add.at(stays, held, chance)

    found = align(likelihoods, stay, columns, arcs)
    assert (found is None) == (total == 0)
    if found:
        np.testing.assert_allclose(found.log_likelihood, np.log(total), atol=1e-5)
        np.testing.assert_allclose(found.occupancy, occupancy / total, atol=1e-3)
        np.testing.assert_allclose(found.stays, stays / total, atol=1e-5)


def test_lda_finds_the_telling_direction_under_a_louder_one():
    rng = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    hidden = rng.normal(size=(4000, 3)) * [1, 30, 5] + np.outer(labels, [4, 0, 0])
    frames = hidden @ rng.normal(size=(3, 3))
    sums = np.array([frames[labels == label].sum(axis=0) for label in (0, 1)])
    (found,) = (frames @ discriminants(sums, np.bincount(labels), frames.T @ frames, 1)).T
    assert abs(np.corrcoef(found, hidden[:, 0])[0, 1]) > 0.999
    np.testing.assert_allclose(found[labels == 0].std(), 1, atol=0.05)


def test_decorrelation_undoes_a_mixing_that_all_classes_share():
    rng = np.random.default_rng(0)
    mixing = np.eye(4) + rng.normal(0, 0.3, (4, 4))
    covariances = mixing.T @ (rng.uniform(0.2, 5, (12, 4, 1)) * np.eye(4)) @ mixing
    rotation = decorrelation(covariances, np.ones(12))
    assert np.abs(rotation.T @ covariances @ rotation * (1 - np.eye(4))).max() < 0.01


def test_tying_splits_only_where_context_matters_and_covers_unseen_contexts():
    keys = np.array(list(product([0], range(1, 5), range(1, 5), range(1, 5), range(3))))
    _, left, phone, _, state = keys.T
    means = np.array([0, 0, 0.5, 9, 9.5])[phone] + 4 * ((phone == 1) & (state == 0) & (left > 2))
    statistics = 100 * np.column_stack([means, means**2 + 1, np.ones(len(keys))])
    parents, table, units = tie(keys, statistics, phone_count=5, max_units=100)
    assert len(parents) == 5 * 3 + 1
    first = units[table[3, 1:, 1, 0], 0]
    assert first[0] == first[1] != first[2] == first[3]
    assert (parents[units[table]] // 3 == np.arange(5)[:, None, None]).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("„Schön“ (schön) schön… schon", "schön schön schön schon"),
        ("scho\u0308n café", "schön cafe\u0301"),
        ("schön,schon schön—door (c\u2019était)", "schön schon schön door c'était"),
        ("[door slams] door [cough], <sil>. ++um++", f"{NOISE} door {NOISE} {NOISE}"),
        ("<s> Door, 2% </s>", "door two percent"),
    ],
)
def test_punctuation_and_the_coding_of_accents_change_no_word(text, words):
    known = "schön schon cafe\u0301 c'était door slams cough two percent"
    assert spoken_words(text, dict.fromkeys(known.split(), ())) == words.split()
