"""Multiple-choice questions, as folds that open with no script and no kernel."""

import re
from dataclasses import dataclass

QUIZ = re.compile(r"^:::\{quiz\}\n((?:.*\n)*?):::$", re.MULTILINE)
_BOX = re.compile(r"^- \[([ x])\] ", re.MULTILINE)
_QUOTE = re.compile(r"^ *> ?", re.MULTILINE)


@dataclass(frozen=True)
class Choice:
    """One answer to a question, and the Markdown that says why it is right or wrong."""

    text: str
    is_right: bool
    reason: str

    @property
    def verdict(self) -> str:
        """What the reader is told on choosing it."""
        return f"**{'Right' if self.is_right else 'No'}.** {self.reason}"


def parse_quiz(body: str) -> tuple[str, list[Choice]]:
    """Return the question and the choices in the body of a ``quiz`` directive."""
    question, *rest = _BOX.split(body)
    choices = []
    for mark, item in zip(rest[::2], rest[1::2], strict=True):
        text, *reason = _QUOTE.split(item)
        choices.append(Choice(" ".join(text.split()), mark == "x", "".join(reason).strip()))
    return question.strip(), choices


def with_folded_quizzes(markdown: str) -> str:
    """Return Markdown in which each choice of each quiz opens to give its verdict."""
    return QUIZ.sub(lambda match: _folded(*parse_quiz(match[1])), markdown)


def _folded(question: str, choices: list[Choice]) -> str:
    folds = [
        f'<details class="{"avsr-right" if choice.is_right else "avsr-wrong"}">'
        f"<summary>\n\n{choice.text}\n\n</summary>\n\n{choice.verdict}\n\n</details>"
        for choice in choices
    ]
    return "\n\n".join(['<div class="avsr-quiz">', question, *folds, "</div>"])
