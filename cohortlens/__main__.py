"""`python -m cohortlens` is the `cohortlens` command."""

from cohortlens.cli import main

raise SystemExit(main())
