import sys

from linreg_spec.cli import main

sys.exit(main())
