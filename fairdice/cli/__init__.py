"""The fairdice command: each file parses one command, calls its task and prints."""
