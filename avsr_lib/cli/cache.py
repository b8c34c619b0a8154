"""``avsr cache``: see how much the cache holds, and empty it."""

import typer

from avsr_lib.paths import cache_folder

app = typer.Typer()


@app.callback(invoke_without_command=True)
def describe(context: typer.Context) -> None:
    """Show the cache's place and size. It holds sound and mouths from the files read."""
    from avsr_lib.cache.entries import KEEP_DAYS, cache_size, size_limit

    if context.invoked_subcommand is None:
        typer.echo(f"Place: {cache_folder()} (set AVSR_CACHE to move it)")
        typer.echo(f"Size:  {cache_size() / 1e6:,.0f} MB")
        typer.echo(f"Limit: {size_limit() / 1e9:g} GB (set AVSR_CACHE_GB to change it)")
        typer.echo(f"What is unused for {KEEP_DAYS} days is removed. avsr cache clear empties it.")


@app.command()
def clear() -> None:
    """Empty the cache. No recording or saved model is touched."""
    from avsr_lib.cache.entries import clear_cache

    typer.echo(f"Removed {clear_cache() / 1e6:,.0f} MB from {cache_folder()}.")
