"""`jurat mcp`. No tool names a model or an address, narrows a rubric, lowers a risk, approves or signs off."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Unpack

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from jurat.apps.mcp import sandbox
from jurat.apps.mcp.answers import ListedRubric, Reviewed, Validated, reviewed
from jurat.apps.mcp.reviews import Reviews
from jurat.common.config import load_config
from jurat.common.errors import InputError
from jurat.engine.options import PanelOptions
from jurat.engine.progress import Progress
from jurat.engine.review import Review, areview
from jurat.record import validation
from jurat.record.model import this_release
from jurat.rubric import authoring

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


@contextmanager
def _told() -> Iterator[None]:
    """The SDK hides the message of any other error from the caller."""
    try:
        yield
    except InputError as error:
        raise ToolError(str(error)) from None


def create_server(**panel: Unpack[PanelOptions]) -> MCPServer:
    """A server for the working folder. Whoever starts it chooses the panel, here or in `jurat.toml`."""
    server, config = MCPServer("jurat", version=this_release(), log_level="WARNING"), load_config()
    reviews = Reviews()

    @server.tool(annotations=ToolAnnotations(destructive_hint=False))
    async def review(
        call: Context,
        paths: Annotated[list[str], Field(min_length=1, description="Files, folders or globs: one artifact.")],
        author: Annotated[
            str,
            Field(
                pattern=r"[^\s,]",
                description="Every model that wrote or edited it, by name, with commas. `human` only if none did.",
            ),
        ],
        rubric: Annotated[str | None, Field(description="A name from list_rubrics, or a file.")] = None,
        overlays: Annotated[tuple[str, ...], Field(description="Overlays to add, by name or file.")] = (),
        context: Annotated[tuple[str, ...], Field(description="Files with the task or other background.")] = (),
    ) -> Reviewed:
        """Have independent judges review files against a rubric. Follow `next` in the result.

        If the call times out, the review goes on. Make the same call again to pick it up, at no further cost.
        """

        def check() -> None:
            # An agent that can write files could otherwise name an address of its own there.
            if load_config() != config:
                raise InputError("jurat.toml has changed since the server started. Ask a person to restart it.")
            sandbox.check_paths([*paths, *context])
            sandbox.check_rubrics([*filter(None, [rubric or config.rubric]), *overlays])
            sandbox.check_rubrics(() if rubric else config.overlays)

        async def start(progress: Progress) -> Review:
            return await areview(
                paths, author=author, rubric=rubric, overlays=overlays, context=context, progress=progress, **panel
            )

        with _told():
            await asyncio.to_thread(check)
            request = (tuple(paths), author, rubric, overlays, context)
            result = await reviews.result(request, start, lambda step, doing: call.report_progress(step, None, doing))
        return reviewed(result)

    @server.tool(annotations=_READS)
    def validate(path: Annotated[str, Field(description="A record or a rubric.")]) -> Validated:
        """Check a rubric, or whether a record is unaltered and up to date. A valid record need not be a pass."""
        with _told():
            sandbox.check_validated(path)
            found = validation.validate(path)
        return Validated(state=found.state, details=found.details)

    @server.tool(annotations=_READS)
    def list_rubrics() -> list[ListedRubric]:
        """List the built-in rubrics and overlays, with the questions that each asks."""
        return [
            ListedRubric(
                name=name,
                kind=rubric.kind,
                title=rubric.title,
                description=rubric.description,
                needs_context=rubric.needs_context,
                questions=tuple(criterion.question for criterion in rubric.criteria.values()),
            )
            for name, rubric in authoring.list_rubrics().items()
        ]

    return server
