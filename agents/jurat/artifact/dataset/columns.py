"""What each column of a data set means, by the names that evaluation tools give them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import lru_cache

from jurat.artifact.dataset.cells import HAS_OUTPUT
from jurat.common.errors import InputError
from jurat.common.tables import column_names, listed

DETAILS = ("rubric", "title", "owner", "type", "risk")
NAMES = {
    "id": "id",
    "output": "output outputs text response answer actual_output completion prediction generation "
    "model_output model_response model_answer llm_output llm_response generated_text generated_answer predicted_answer",
    "conversation": "conversation conversations messages turns",
    "path": "path file",
    "input": "input inputs user_input question query prompt",
    "history": "history conversation_history",
    "sources": "sources context contexts retrieved_contexts retrieval_context",
    "trace": "trace",
    "context_file": "context_file",
    "reference": "reference reference_answer reference_output reference_outputs ground_truth ground_truths target "
    "expected expected_answer expected_output expected_response",
    "criteria": "criteria rubrics expectations guidelines expected_facts",
    "author": "author author_model model",
    **{name: name for name in DETAILS},
}
"""Each role, and the columns that have it unless the user says otherwise."""
ROLES = {name: role for role, names in NAMES.items() for name in names.split()}
_ADD_UP = ("author", "sources", "criteria")
_REVIEWED = {"output", "conversation", "path"}
_COSTLY_TO_MISS = ("author", "author_model", "context", "context_file", "rubric", "risk")


class UnclearColumns(InputError):
    """It refuses the whole data set, where any other fault in a row refuses only that row."""


@lru_cache(maxsize=4096)
def plain_name(typed: str) -> str:
    return column_names([typed])[0]


class DatasetColumns:
    """`chosen` gives the user's own column for a role. A role that is given a blank has none."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        if unknown := [role for role in chosen if plain_name(role) not in ROLES]:
            raise InputError(f"--column takes NAME=YOURS, and {unknown[0]!r} is none of {', '.join(NAMES)}")
        self.chosen = {plain_name(column): ROLES[plain_name(role)] for role, column in chosen.items() if column}
        taken = {ROLES[plain_name(role)] for role in chosen} - {"author"}
        self._roles = {name: role for name, role in ROLES.items() if role not in taken} | self.chosen
        self.roles = lru_cache(maxsize=1000)(self._roles_of)
        """The role of each of a row's columns. Most rows have the same columns."""

    def rate(self, header: list[str]) -> int:
        """With none of our columns, the first line that has several cells wins, so that they can be listed."""
        found = {self._roles.get(name) for name in column_names(header)} - {None}
        return HAS_OUTPUT + len(found) if found & _REVIEWED else min(len(header), 2) + len(found)

    def settle(self, seen: Collection[str], *, needs_output: bool) -> None:
        """Call it first, with the columns of the first rows.

        `outputs` is what the model wrote in MLflow's sets, and the reference in LangSmith's.
        """
        names = set(map(plain_name, seen))
        if self._roles.get("outputs") != "output" or "outputs" in self.chosen or not {"inputs", "outputs"} <= names:
            return
        beside = {self._roles.get(name) for name in names - {"outputs"}}
        if beside & {"reference", "criteria", "trace"}:
            return
        if needs_output and "output" not in beside:
            raise UnclearColumns(
                "`outputs` may be what the model wrote, or the reference answer. "
                "Give --column output=outputs, or name the column that the model wrote with --column output=YOURS."
            )
        self._roles["outputs"] = "reference"

    def _roles_of(self, typed: tuple[str, ...]) -> list[str | None]:
        names = [plain_name(column) for column in typed]
        roles = [self._roles.get(name) for name in names]
        holders = defaultdict(list)
        for column, name, role in zip(typed, names, roles, strict=True):
            if role:
                holders[role].append(column)
            elif name not in ROLES and (close := get_close_matches(name, _COSTLY_TO_MISS, n=1, cutoff=0.85)):
                raise UnclearColumns(f"is the column {column!r} meant to be {close[0]!r}? Rename it either way.")
        for role, columns in holders.items():
            if len(columns) > 1 and role not in _ADD_UP:
                example = f"--column {role}={plain_name(columns[0])}"
                raise UnclearColumns(f"each of {listed(columns)} could be the {role}. Choose one, as in {example}.")
        return roles
