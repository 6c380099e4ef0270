import sys

from lessmore_mcp.cli import main

sys.exit(main())
