"""Time, area and energy of several cores on one technology, and which of them is best."""

from host.comparing.answer import Answer
from host.comparing.figures import Figures
from host.comparing.question import Question
from host.comparing.running import compare

__all__ = ["Answer", "Figures", "Question", "compare"]
