"""How a check states what must be true. The first that fails ends the script."""

import sys
from pprint import pformat


def require(holds: object, what: str, seen: object = "") -> None:
    """Says nothing if it holds, so it suits a loop."""
    if not holds:
        sys.exit(f"FAILED: {what}\n{seen if isinstance(seen, str) else pformat(seen, sort_dicts=False)}")


def expect_that(holds: object, what: str, seen: object = "") -> None:
    require(holds, what, seen)
    print(f"ok: {what}", flush=True)


def expect(what: str, found: object, expected: object = True) -> None:
    expect_that(found == expected, what, f"  expected {expected!r}\n  found    {found!r}")
