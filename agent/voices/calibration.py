"""At what cosine two embeddings are the same person. It differs from one model to the next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from agent.audio.pcm import Samples
from agent.engines.base import Scale
from agent.errors import NamedError

MIN_SPEAKERS = 3
STRANGERS_LET_IN = 0.001  # of comparisons; a caller is compared with everyone enrolled
FALSE_CHANGES = 0.01  # of a speaker's own turns
CHANGE_LEEWAY = 0.3  # of the way to a typical stranger, as turns in a call are shorter than clips


@dataclass(frozen=True)
class Calibration:
    scale: Scale
    equal_error_rate: float
    recognised: float  # the share of a speaker's own clips that reach the threshold


def calibrate(speakers: Mapping[str, Sequence[Samples]], *, centred: bool) -> Calibration:
    """Each clip is compared with each speaker as if enrolled from two other clips."""
    if sum(len(clips) > 1 for clips in speakers.values()) < MIN_SPEAKERS:
        raise NamedError(
            "bad_audio", f"Calibration needs {MIN_SPEAKERS} speakers with two clips or more each."
        )
    everyone = np.stack([vector for clips in speakers.values() for vector in clips])
    centre = everyone.mean(axis=0) if centred else None
    scale = Scale(1, 0, centre)
    labels = np.array([name for name, clips in speakers.items() for _ in clips])
    tested, own, others = scale.unit(everyone), [], []
    for name in speakers:
        mine = np.flatnonzero(labels == name)
        for enrolled in combinations(mine[:6], 2 if len(mine) > 2 else 1):
            cosines = tested @ scale.unit(everyone[list(enrolled)].mean(axis=0))
            own += cosines[np.setdiff1d(mine, enrolled)].tolist()
            others += cosines[labels != name].tolist()
    own, others = sorted(own), sorted(others)
    missed = np.searchsorted(own, own) / len(own)
    let_in = 1 - np.searchsorted(others, own) / len(others)
    at = int(np.abs(missed - let_in).argmin())
    same = max(own[at], float(np.quantile(others, 1 - STRANGERS_LET_IN)))
    new = same - CHANGE_LEEWAY * (same - float(np.median(others)))
    new = min(new, float(np.quantile(own, FALSE_CHANGES)))
    return Calibration(
        Scale(round(same, 3), round(new, 3), centre),
        float(missed[at] + let_in[at]) / 2,
        float(np.mean(np.array(own) >= same)),
    )
