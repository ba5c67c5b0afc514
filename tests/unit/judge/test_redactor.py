"""Redacting references to other submissions."""

from engine.judge.feedback import REDACTED_MESSAGE, Redactor
from engine.judge.grading import Submission


def test_message_about_another_submissions_directory_is_redacted(tmp_path):
    ana, bo = (Submission(f"year/{name}/a.cpp", tmp_path / "year" / name / "a.cpp") for name in ("ana", "bo"))
    redactor = Redactor(ana, [ana, bo])
    assert redactor.display_name == "ana/a.cpp"
    assert redactor.redact_text(f"{ana.path.with_name('own.h')}:1: error") == "own.h:1: error"
    assert redactor.redact_text(f"{ana.path.parent / '..' / 'bo' / 'his.h'}:1: error") == REDACTED_MESSAGE
    assert "bo" not in redactor.redact_tail(f"ar/bo/his.h:1:\n{'bo = 1;' * 210}\n{ana.path}:2: error")
