import pytest

from engine.cli.main import main


@pytest.fixture
def gridproof(capfdbinary, tmp_path):
    """Return a function that runs the command line in-process and returns (exit status, stdout bytes, stderr text).

    If its `text` argument is given, it is written to a file whose path becomes the last argument.
    """

    def run_command(*arguments, text=None):
        if text is not None:
            (tmp_path / "in.txt").write_text(text, "utf-8")
            arguments = (*arguments, tmp_path / "in.txt")
        status = main(list(map(str, arguments)))
        stdout, stderr = capfdbinary.readouterr()
        return status, stdout, stderr.decode()

    return run_command
