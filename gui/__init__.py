"""The desktop interface. It displays what `engine` computes, and is not a public API."""
