"""`python -m hubless`."""

from hubless.cli.app import main

main()
