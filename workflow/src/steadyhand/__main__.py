"""`python -m steadyhand`."""

from steadyhand.cli import main

raise SystemExit(main())
