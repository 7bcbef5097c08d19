import sys

from p2pspite.cli import main

if __name__ == "__main__":
    sys.exit(main())
