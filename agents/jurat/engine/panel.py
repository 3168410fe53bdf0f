"""Who reviews: the models that the user named, else those of `jurat.toml`, else the embedded ones. Never the author."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from jurat.common.config import Config, EndpointSettings, ModelSettings
from jurat.common.errors import InputError
from jurat.engine.passes.screening import MODELS
from jurat.providers.identity import identity, is_author
from jurat.providers.targets import Target, resolve
from jurat.verdict.findings import Role

EMBEDDED = Target("embedded", "screening", ModelSettings(), EndpointSettings())


@dataclass(frozen=True)
class Panel:
    judges: tuple[Target, ...]
    extractor: Target
    challenger: Target
    authors: tuple[str, ...]
    dropped: tuple[str, ...] = ()
    """Configured models that were left out for having written the artifact."""
    judges_only: bool = False
    """In a quick review, the extractor and the challenger take no part."""

    @property
    def roles(self) -> list[tuple[Role, Target]]:
        judges: list[tuple[Role, Target]] = [("judge", judge) for judge in self.judges]
        return judges if self.judges_only else [("extractor", self.extractor), *judges, ("challenger", self.challenger)]

    @property
    def members(self) -> list[Target]:
        return [target for _, target in self.roles]

    @property
    def seat_names(self) -> list[str]:
        """Each judge's name in a record. A model's second seat is `NAME#2`."""
        before = (self.judges[:index].count(judge) for index, judge in enumerate(self.judges))
        return [f"{judge.name}#{n + 1}" if n else judge.name for judge, n in zip(self.judges, before, strict=True)]

    @property
    def rereaders(self) -> frozenset[str]:
        """The models that have several roles, so that caching their prefix pays."""
        roles = Counter(name for _, name in {(role, member.name) for role, member in self.roles})
        return frozenset(name for name, count in roles.items() if count > 1)

    def changed(self, change: Callable[[Target], Target]) -> "Panel":
        """With each member changed, but for the embedded models, which have nothing to set."""
        everyone = (self.extractor, *self.judges, self.challenger)
        extractor, *judges, challenger = (member if member == EMBEDDED else change(member) for member in everyone)
        return replace(self, judges=tuple(judges), extractor=extractor, challenger=challenger)

    def check_reachable(self) -> None:
        """A missing key or address is found before anything is spent on the other members."""
        for member in self.members:
            member.check_reachable()


def choose_panel(
    config: Config,
    authors: tuple[str, ...],
    *,
    min_judges: int,
    judges: Sequence[str] = (),
    extractor: str | None = None,
    challenger: str | None = None,
    base_url: str | None = None,
    quick: bool = False,
) -> Panel:
    def behind(name: str) -> str:
        """The model of a deployment."""
        return config.model("/".join(map(str.strip, name.split("/", 1)))).model or name

    def wrote_it(name: str) -> bool:
        return any(is_author(model, authors) for model in (MODELS if _is_embedded(name) else (name, behind(name))))

    dropped: tuple[str, ...] = ()
    # Naming judges replaces the whole configured panel, so that nothing goes to a model that wasn't meant.
    if not judges:
        configured = config.panel
        others = [name for name in (configured.extractor, configured.challenger) if name]
        dropped = tuple(dict.fromkeys(name for name in (*configured.judges, *others) if wrote_it(name)))
        judges = [name for name in configured.judges if name not in dropped]
        extractor = extractor or (None if configured.extractor in dropped else configured.extractor)
        challenger = challenger or (None if configured.challenger in dropped else configured.challenger)
        if len(judges) < len(configured.judges) and len({identity(behind(name)) for name in judges}) < min_judges:
            raise InputError(
                f"Without the author ({', '.join(dropped)}), the panel in jurat.toml has too few judges: "
                f"the rubric needs {min_judges}. Name another with --judge."
            )
    judges = judges or [EMBEDDED.name]
    if quick:
        extractor = challenger = None
    for name in filter(None, (*judges, extractor, challenger)):
        if wrote_it(name):
            raise InputError(f"{name} is the artifact's author ({', '.join(authors)}), so it can't review it")

    def target(name: str) -> Target:
        return target_of(name, config, base_url)

    # Sorted, so that the order of seats can't even change who extracts and who challenges.
    seats = tuple(sorted(map(target, judges), key=lambda seat: seat.name))
    named = [target(name) for name in (extractor, challenger) if name]
    for member in named:
        check_writes(member)
    writers = [seat for seat in seats if not seat.decides]
    # Deciding judges alone are enough for a rubric of counted rows. For any other, `Job.passes` says so.
    able = [seat for seat in writers if seat != EMBEDDED] or writers or named or seats
    panel = Panel(
        seats,
        target(extractor) if extractor else able[0],
        target(challenger) if challenger else able[-1],
        authors,
        dropped,
        judges_only=quick,
    )
    if base_url and not any(member.provider == "compat" for member in panel.members):
        raise InputError("--base-url is the address of compat/… models, and none is named. Add --judge compat/MODEL.")
    return panel


def check_writes(member: Target) -> None:
    if member.decides:
        raise InputError(
            f"{member.name} only answers closed questions, so it can judge but can't find evidence or challenge a "
            "score. Name a language model for those roles with --extractor and --challenger (either fills both), "
            "or as another --judge."
        )


def target_of(name: str, config: Config, base_url: str | None = None) -> Target:
    return EMBEDDED if _is_embedded(name) else resolve(name, config, base_url)


def _is_embedded(name: str) -> bool:
    return name.strip().lower() in (EMBEDDED.provider, EMBEDDED.name)
