"""Of an option that is given twice, click keeps the last value and says nothing. Here that is a usage error."""

from copy import copy

import click


class StrictGroup(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not isinstance(command, click.Group) and not ctx.resilient_parsing:
            _refuse_repeats(command, click.Context(command, ctx, name, resilient_parsing=True), rest)
        return name, command, rest


def _refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    params, single = [copy(param) for param in command.params], []
    for param in params:
        if isinstance(param, click.Option) and not (param.multiple or param.is_flag):
            param.multiple = True
            single.append(param)
    given = click.Command(command.name, params=params).make_parser(ctx).parse_args(list(args))[0]
    for option in single:
        values = given.get(option.name or "")
        if isinstance(values, list) and len(set(values)) > 1:
            raise click.UsageError(f"{option.opts[-1]} takes one value, and was given {len(values)}.", ctx)
