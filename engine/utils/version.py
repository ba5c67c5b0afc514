"""The application's version number."""

VERSION = "1.0.0"
