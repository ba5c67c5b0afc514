"""Configure the environment, assertion rewriting and Hypothesis for all tests."""

import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.helpers")

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# No test may find a real printer, through the print server or through the D-Bus system bus.
os.environ["CUPS_SERVER"] = os.path.join(os.path.dirname(__file__), "no-print-server")
os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={os.path.join(os.path.dirname(__file__), 'no-bus')}"
if "WINDIR" in os.environ:  # on Windows, the offscreen platform does not find the system fonts
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["WINDIR"], "Fonts"))

# The default profile is deterministic. HYPOTHESIS_PROFILE=long runs many more examples, from random seeds.
COMMON_PROFILE_SETTINGS = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **COMMON_PROFILE_SETTINGS)
settings.register_profile("long", max_examples=5000, **COMMON_PROFILE_SETTINGS)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
