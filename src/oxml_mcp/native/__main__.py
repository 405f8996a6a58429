import sys

from oxml_mcp.native.main import main

sys.exit(main())
