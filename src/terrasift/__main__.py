"""``python -m terrasift``"""

from terrasift.cli.main import main

main()
