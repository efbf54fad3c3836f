"""The reliability of a scale, as results hold it."""

from dataclasses import dataclass
from typing import Any

_GRADES = (
    (0.9, "very consistent"),
    (0.8, "consistent"),
    (0.7, "fairly consistent"),
    (0.5, "only loosely consistent"),
)


@dataclass(frozen=True)
class Consistency:
    """Cronbach's alpha with Feldt's 95% interval, and an entry an item. None is what cannot be computed.

    `uneven` means that a few items of wide spread rule the sum, and so hold the raw alpha down.
    """

    alpha: float | None
    interval: tuple[float, float] | None
    standardised_alpha: float | None
    omega: float | None
    alpha_if_dropped: tuple[float | None, ...]
    item_rest: tuple[float | None, ...]
    uneven: bool = False

    def in_words(self) -> str:
        """To follow “the items are”."""
        if self.alpha is None or self.interval is None:
            return "too few, or too uneven, to measure their consistency"
        alpha, (low, high), name = self.alpha, self.interval, "alpha"
        if self.uneven and self.standardised_alpha is not None:
            alpha, name = self.standardised_alpha, "standardised alpha"
            low, high = (1 - (1 - alpha) * (1 - limit) / (1 - self.alpha) for limit in self.interval)
        grade = next((words for least, words in _GRADES if alpha >= least), "not consistent")
        grade += " when each counts equally" * self.uneven
        if low < -1:
            return f"too uncertain to call consistent ({name} {alpha:.2f})"
        return f"{grade} ({name} {alpha:.2f}, likely between {low:.2f} and {high:.2f})"

    def summary(self) -> dict[str, Any]:
        """The figures of the whole scale, as plain JSON values."""
        return {
            "alpha": self.alpha,
            "alpha_interval": self.interval and list(self.interval),
            "standardised_alpha": self.standardised_alpha,
            "omega": self.omega,
        }
