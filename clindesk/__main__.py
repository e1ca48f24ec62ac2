import sys

from clindesk.cli import main

sys.exit(main())
