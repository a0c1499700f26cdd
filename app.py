"""Serves Attention Lab. Takes the flags of the `attention-lab` command."""

from attention_lab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
