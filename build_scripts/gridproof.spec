# One directory with both executables; on macOS also Gridproof.app.
# Run it through `dev.py bundle`, which generates the icons.
import sys
from pathlib import Path

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))

from build_scripts import file_types, icons, licences, trim
from engine.utils.version import VERSION

GENERATED_DIRECTORY = ROOT / "build" / "made"
resource_files = [
    (str(path), str(path.parent.relative_to(ROOT)))
    for path in (ROOT / "resources").rglob("*")
    if path.is_file() and path.suffix != ".pyc" and path.name != "__init__.py"
]
resource_files.append((str(ROOT / "docs"), "resources/docs"))


def analyze_package(package, excludes):
    """Find the dependencies of `package`'s entry point, omitting the modules in `excludes`."""
    return Analysis(
        [str(ROOT / package / "__main__.py")],
        pathex=[str(ROOT)],
        datas=resource_files,
        # Unarchived modules load faster, except where a virus scanner opens every file or each one must be signed.
        noarchive=sys.platform == "linux",
        excludes=[*trim.UNUSED_MODULES, *excludes],
    )


def build_executable(analysis, name, console):
    """Return the executable `name`. `console` is true for the command line and false for the GUI."""
    options = {}
    if sys.platform == "win32":
        # Only the app has the icon and the plain name, so that users can tell which executable to open.
        icon = "NONE" if console else str(GENERATED_DIRECTORY / "gridproof.ico")
        title = "Gridproof's command line" if console else "Gridproof"
        options = {"icon": icon, "version": icons.build_windows_version_info(name, title)}
    archive = PYZ(analysis.pure)
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False, **options)


gui_analysis = analyze_package("gui", [])
cli_analysis = analyze_package("engine", ["PySide6", "gui"])
all_binaries = gui_analysis.binaries + cli_analysis.binaries
all_datas = gui_analysis.datas + cli_analysis.datas
binaries = trim.filter_binaries(all_binaries, all_datas, GENERATED_DIRECTORY)
retained_destinations = {entry[0] for entry in binaries}
datas = trim.filter_data_files(all_datas, {entry[0] for entry in all_binaries} - retained_destinations)
# Notices are looked up by source path, and some entries of `binaries` point to stripped copies.
original_binaries = {entry for entry in all_binaries if entry[0] in retained_destinations}
modules = [*gui_analysis.pure, *cli_analysis.pure, *datas]
notices_path = licences.write_notices(GENERATED_DIRECTORY / "THIRD-PARTY-LICENCES.txt", original_binaries, modules)
datas.append((f"resources/{notices_path.name}", str(notices_path), "DATA"))

executables = (
    build_executable(gui_analysis, "gridproof-gui", console=False),
    build_executable(cli_analysis, "gridproof", console=True),
)
collection = COLLECT(*executables, binaries, datas, name="gridproof", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        collection,
        name="Gridproof.app",
        icon=str(GENERATED_DIRECTORY / "gridproof.icns"),
        bundle_identifier="app.gridproof.Gridproof",
        version=VERSION,
        info_plist={"CFBundleExecutable": "gridproof-gui", "LSBackgroundOnly": False, "NSHighResolutionCapable": True,
                    "LSMinimumSystemVersion": "14.0",  # as the pinned PySide6 requires
                    "CFBundleDocumentTypes": file_types.MAC_DOCUMENT_TYPES},
    )
