"""The main class of a Java program is found, however the source is structured and named."""

import shutil

import pytest

from engine.domain.contest import ResourceLimits
from engine.judge.compiler import CompileError, prepare_program

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="needs a Java compiler")
MAIN = 'public static void main(String[] a) { System.out.print("right"); }'
DECOY = MAIN.replace("right", "other")
SOURCES = {
    "a helper's main comes first": f"class A {{ {DECOY} }} public class Main {{ {MAIN} }} class Z {{ {DECOY} }}",
    "no class is public": f"class A {{ {DECOY} }} class Main {{ {MAIN} }}",
    "only references distinguish them": f"class A {{ {DECOY} }} class B {{ A a = new A(); {MAIN} }}",
    "literals and comments": (
        r"""class A { char q = '"', b = '{', s = '\\', t = '\''; long n = 1L << 40; double d = 0.1; """
        f'String block = """\n }} public class No {{ " \n"""; }} /* public class Nor {{ */ // }}\n'
        f"public class Solution {{ Runnable r = () -> {{}}; {MAIN} }}"
    ),
    "unicode escapes": rf"\u0070ublic class S\u006flve \u007b {MAIN} }}",
    "an interface": f"public interface Solve {{ {MAIN} }}",
    "an enum": f"public enum Solve {{ ONE; {MAIN} }}",
    "modifiers and a package": (
        'package a.b; public @SuppressWarnings({"all"}) abstract class Solve<T extends Comparable<T>> {'
        'static public void main(final String... a) { System.out.print("right"); } }'
    ),
    "a nested main": f"public class Solve {{ static class Run {{ {MAIN} }} }}",
    "a nested helper": f"public class Solve {{ public static class Main {{ {DECOY} }} {MAIN} }}",
    "an inherited main": f"class A {{ {DECOY} }} class Base {{ {MAIN} }} public class Solve extends Base {{}}",
    "a public class without a valid main": f"public class Main {{ void main(int a) {{}} }} class Run {{ {MAIN} }}",
    "a byte order mark": f"\ufeffpublic class Main {{ {MAIN} }}",
}


def run_java_source(directory, source, name="ana-2.java"):
    (directory / name).write_text(source, "utf-8")
    with prepare_program([str(directory / name)], ResourceLimits(30), lambda: None) as program:
        return program.run_with_input(b"").stdout


@pytest.mark.parametrize("case", SOURCES)
def test_expected_main_class_is_started(tmp_path, case):
    assert run_java_source(tmp_path, SOURCES[case]) == b"right"


def test_file_name_breaks_a_tie_between_main_classes(tmp_path):
    assert run_java_source(tmp_path, f"class A {{ {DECOY} }} class B {{ {MAIN} }}", "B.java") == b"right"


@pytest.mark.parametrize(
    ("source", "message"),
    [("public class Solve {}", "has no class with"), ("public class Solve {\nint a = b; }", r"ana-2\.java:2: error")],
)
def test_invalid_source_raises_compile_error(tmp_path, source, message):
    with pytest.raises(CompileError, match=message):
        run_java_source(tmp_path, source)
