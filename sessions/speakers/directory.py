"""The enrolled at one moment, and the search among them."""

from __future__ import annotations

import numpy as np

from agent.audio.pcm import Samples
from agent.engines.base import Scale
from agent.voices.profile import Profile
from sessions.persistence.db.voices import Enrolled, Person

# The best of several copies flatters a stranger too, by this share of the room above the bar.
COPIES_MARGIN = 0.14
# A voice or a noise that is near to everyone's says less.
COHORT_WEIGHT, COHORT_NEAREST = 0.6, 5


class Directory:
    def __init__(
        self, enrolled: Enrolled, default_scale: Scale | None, cohort: Samples | None = None
    ) -> None:
        self.revision = enrolled.revision
        self.scale = scale = enrolled.scale or default_scale
        self.people = {person.id: person for person, _ in enrolled.people}
        self.unembedded = [person for person, packed in enrolled.people if packed is None]
        self.profiles = {
            person.id: Profile.unpacked(packed)
            for person, packed in enrolled.people
            if packed is not None
        }
        self._embedded = [self.people[each] for each in self.profiles]
        vectors = [profile.vectors for profile in self.profiles.values()]
        self._vectors = scale.unit(np.stack(vectors)) if scale and vectors else None
        self._cohort = scale.unit(cohort) if scale and cohort is not None else None

    def identify(self, vector: Samples) -> Person | None:
        if self.scale is None or self._vectors is None:
            return None
        heard, least = self.scale.unit(vector), self.scale.same_person
        cosines = (self._vectors.reshape(-1, len(heard)) @ heard).reshape(len(self._vectors), -1)
        least += COPIES_MARGIN * (1 - least)
        if self._cohort is not None and self.scale.cohort is not None:
            nearest = np.sort((self._cohort @ heard).max(axis=1))[-COHORT_NEAREST:]
            least += COHORT_WEIGHT * (float(nearest.mean()) - self.scale.cohort)
        best = int(cosines.max(axis=1).argmax())
        return self._embedded[best] if cosines[best].max() >= least else None

    def same_as(self, vector: Samples, name: str, owner: str | None) -> list[Person]:
        """The enrolments that a new one improves. A voice proves no ownership, nor does a name."""
        if self.scale is None or self._vectors is None:
            return []
        found = []
        cosines = (self._vectors @ self.scale.unit(vector)).max(axis=1).tolist()
        for person, cosine in zip(self._embedded, cosines, strict=True):
            has_name = person.name.casefold() == name.casefold()
            is_own = owner is not None and person.owner == owner
            least = self.scale.new_person if is_own and has_name else self.scale.same_person
            if (is_own or (owner is None and has_name)) and cosine >= least:
                found.append(person)
        return found
