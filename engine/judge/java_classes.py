"""Find the main class of a compiled Java program by parsing its class files.

The class file format is defined in chapter 4 of the Java Virtual Machine Specification.
"""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_ACC_PUBLIC = 0x1
_ACC_STATIC = 0x8

# Tags of constant pool entries.
_UTF8_TAG = 1
_LONG_TAG = 5
_DOUBLE_TAG = 6
_CLASS_TAG = 7
# The size in bytes of each kind of entry that the parser skips.
_ENTRY_SIZE_BY_TAG = {3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

_MAIN_WITH_ARGS_DESCRIPTOR = "([Ljava/lang/String;)V"
_MAIN_NO_ARGS_DESCRIPTOR = "()V"


class JavaClass(NamedTuple):
    """The properties of a class file that determine whether it is the program's entry point."""

    name: str  # such as school/Main$Inner
    superclass: str
    is_public: bool
    referenced_classes: frozenset[str]
    has_standard_main: bool  # public static void main(String[])
    has_any_main: bool  # Java 25 also accepts a `main` that is not public, is not static or takes no arguments


def find_main_class(class_directory: Path, source_stem: str) -> str | None:
    """Return the class name to pass to `java`, or None if no class under `class_directory` has a `main` method.

    `source_stem` is the name of the source file without its suffix, which breaks ties between candidates.
    """
    class_files = sorted(class_directory.rglob("*.class"))
    classes = {java_class.name: java_class for java_class in map(_parse_class_file, class_files)}
    candidates = [
        java_class
        for java_class in classes.values()
        if any(ancestor.has_any_main for ancestor in _get_inheritance_chain(java_class, classes))
    ]

    def compute_priority(candidate: JavaClass) -> tuple[bool, ...]:
        """Return the criteria for being the entry point, most significant first."""
        simple_name = candidate.name.rpartition("/")[2]
        is_top_level = "$" not in simple_name
        return (
            any(ancestor.has_standard_main for ancestor in _get_inheritance_chain(candidate, classes)),
            candidate.is_public and is_top_level,
            simple_name == "Main",
            simple_name == source_stem,
            # A class that another candidate references is a helper, whose `main` is usually a test.
            not any(candidate.name in other.referenced_classes for other in candidates if other is not candidate),
            is_top_level,
        )

    return max(candidates, key=compute_priority).name.replace("/", ".") if candidates else None


def _get_inheritance_chain(java_class: JavaClass, classes: Mapping[str, JavaClass]) -> list[JavaClass]:
    """Return `java_class` and its ancestors in `classes`, from any of which it may inherit `main`."""
    if java_class.superclass not in classes:
        return [java_class]
    return [java_class, *_get_inheritance_chain(classes[java_class.superclass], classes)]


def _parse_class_file(path: Path) -> JavaClass:
    stream = io.BytesIO(path.read_bytes())
    strings: dict[int, str] = {}  # by constant pool index

    def read_uint(byte_count: int = 2) -> int:
        return int.from_bytes(stream.read(byte_count), "big")

    def read_member() -> tuple[int, str, str]:
        """Read a field or a method, and return its access flags, name and descriptor."""
        flags = read_uint()
        name = strings[read_uint()]
        descriptor = strings[read_uint()]
        for _ in range(read_uint()):  # skip the attributes, each a name index and a length-prefixed body
            read_uint()
            stream.read(read_uint(4))
        return flags, name, descriptor

    stream.read(8)  # skip the magic number and the version
    class_name_indices: dict[int, int] = {}
    pool_size = read_uint()
    pool_index = 1
    while pool_index < pool_size:
        tag = read_uint(1)
        if tag == _UTF8_TAG:
            strings[pool_index] = stream.read(read_uint()).decode(errors="replace")
        elif tag == _CLASS_TAG:
            class_name_indices[pool_index] = read_uint()
        else:
            stream.read(_ENTRY_SIZE_BY_TAG[tag])
        pool_index += 2 if tag in (_LONG_TAG, _DOUBLE_TAG) else 1
    class_names = {index: strings[name_index] for index, name_index in class_name_indices.items()}

    class_flags = read_uint()
    class_name = class_names[read_uint()]
    superclass = class_names.get(read_uint(), "")
    stream.read(2 * read_uint())  # skip the interfaces
    for _ in range(read_uint()):  # skip the fields
        read_member()
    main_methods = []
    for _ in range(read_uint()):
        flags, name, descriptor = read_member()
        if name == "main":
            main_methods.append((flags, descriptor))
    return JavaClass(
        name=class_name,
        superclass=superclass,
        is_public=bool(class_flags & _ACC_PUBLIC),
        referenced_classes=frozenset(class_names.values()),
        has_standard_main=any(
            flags & _ACC_PUBLIC and flags & _ACC_STATIC and descriptor == _MAIN_WITH_ARGS_DESCRIPTOR
            for flags, descriptor in main_methods
        ),
        has_any_main=any(
            descriptor in (_MAIN_WITH_ARGS_DESCRIPTOR, _MAIN_NO_ARGS_DESCRIPTOR) for _, descriptor in main_methods
        ),
    )
