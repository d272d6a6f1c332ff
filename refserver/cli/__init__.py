"""The command line."""


def main() -> None:
    from refserver.cli.app import run

    raise SystemExit(run())
