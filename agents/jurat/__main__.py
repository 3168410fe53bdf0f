from jurat.apps.cli import main

main()
