"""Fits the grounding's weights to the tuning cases: `python -m benchmarks.fit_grounding`.

A softmax regression over each utterance's candidates and "no action". It also prints how the
method does on each game when fitted on the others.
"""

from __future__ import annotations

import asyncio
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from agent.characters.cases import Case, load_cases
from agent.characters.definition import AgentDefinition
from agent.characters.library import BUNDLED, load_agent
from agent.characters.rules import Rules
from agent.characters.state import merge_patch
from agent.deciding import ranking
from agent.deciding.grounder import carry_out
from agent.deciding.profile import Profiles
from agent.deciding.reading import readings_of
from agent.engines.settings import EngineSettings
from agent.engines.text.minilm import MiniLm
from agent.runtime.workers import STARTUP

CASES = Path(__file__).parent / "cases" / "tuning"
# Few cases touch some features, so the fit is drawn towards what each is meant to say.
PRIOR = {
    "base": -4, "phrasing": 4, "topic": 2, "small_talk": -3, "keyword": 2, "synonym": 2,
    "related": 2, "opposite": -9, "rival": -3, "other_verb": -4,
    "strange_asides": -0.5, "strange_verb": -1.5,
    "values": 2.5, "foreign_values": -2, "missing": -1, "bare": 1,
    "fragment": -0.5,
}  # fmt: skip
PULL = 0.3
WRONG_ACTION_COST = 2  # a missed action can be asked for again; a sent one is final

Choice = tuple[np.ndarray, np.ndarray]  # a row of evidence for each option; which are right


async def choice_of(agent: AgentDefinition, case: Case, encoder: MiniLm) -> Choice:
    profiles = Profiles(Rules(agent).moves(merge_patch(agent.state, case.state)))
    found = ranking.candidates(
        readings_of(case.text[0], profiles.lexicon, profiles.known), profiles
    )
    vectors = await encoder.encode(set(ranking.texts_to_encode(found)), STARTUP)
    rows, right = [[0.0] * len(PRIOR)], [case.action is None]
    for candidate in found:
        evidence = ranking.evidence(candidate, profiles, vectors)
        if ranking.is_eligible(candidate, evidence) and not candidate.names_unknown:
            plan = carry_out(candidate)
            action = plan.decided or (plan.unfinished if len(case.text) > 1 else None)
            rows.append([float(evidence[name]) for name in PRIOR])
            right.append((action and action.name) == case.action)
    return np.array(rows), np.array(right)


def fit(choices: list[Choice]) -> np.ndarray:
    prior = np.array(list(PRIOR.values()), float)
    solvable = [(rows, right) for rows, right in choices if right.any() and not right.all()]

    def loss(weights: np.ndarray) -> float:
        misses = sum(
            (WRONG_ACTION_COST if right[0] else 1)
            * (logsumexp(rows @ weights) - logsumexp(rows[right] @ weights))
            for rows, right in solvable
        )
        return misses + PULL * np.square(weights - prior).sum()

    return minimize(loss, prior, method="L-BFGS-B").x


async def main() -> None:
    settings = EngineSettings()
    encoder = MiniLm(settings.grounding, settings.cache_dir)
    await encoder.start()
    games = {}
    for file in sorted(CASES.glob("*.jsonl")):
        folder = CASES if file.with_suffix(".yaml").exists() else BUNDLED
        agent = load_agent(folder / f"{file.stem}.yaml")
        games[file.stem] = [await choice_of(agent, case, encoder) for case in load_cases(file)]
    for name, own in games.items():
        weights = fit([choice for other in games if other != name for choice in games[other]])
        hits = sum(right[np.argmax(rows @ weights)] for rows, right in own)
        print(f"{name}: {hits} of {len(own)} first turns, fitted on the other games")
    weights = fit([choice for own in games.values() for choice in own])
    print(dict(zip(PRIOR, weights.round(1).tolist(), strict=True)))


if __name__ == "__main__":
    asyncio.run(main())
