"""Detect a series of saves, such as an agent's, so that background work can wait for its end."""

_MIN_GAP_SECONDS = 0.2  # closer events belong to one save
_MAX_GAP_SECONDS = 1.0
_MAX_DEFERRAL_SECONDS = 5.0


class BurstDetector:
    def __init__(self) -> None:
        self._last_change_time = self._burst_end_time = float("-inf")

    def record_change(self, now: float) -> None:
        if _MIN_GAP_SECONDS < now - self._last_change_time < _MAX_GAP_SECONDS or now < self._burst_end_time:
            self._burst_end_time = now + _MAX_GAP_SECONDS
        self._last_change_time = now

    def compute_delay(self, now: float, request_time: float) -> float:
        """Return the seconds for which work requested at `request_time` should still wait."""
        return max(min(self._burst_end_time, request_time + _MAX_DEFERRAL_SECONDS) - now, 0)
