"""How long work tells a front where it is, without printing anything itself."""

import logging

logger = logging.getLogger("hubless")


def report(activity: str, done: float | None = None, total: float | None = None) -> None:
    """Log one step of `activity`. The command draws these as a bar; the workflow logs them."""
    count = f" ({done:,.0f} of {total:,.0f})" if done is not None and total else ""
    logger.info("%s%s", activity, count, extra={"activity": activity, "done": done, "total": total})
