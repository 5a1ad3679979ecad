"""`python -m matport` is the `matport` command."""

import sys

from matport.cli.main import main

sys.exit(main())
