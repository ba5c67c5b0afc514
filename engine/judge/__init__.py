"""Compile, run, stress-test and grade submitted programs, and produce hints, feedback and scoreboards."""
