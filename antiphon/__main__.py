from antiphon.cli.app import main

main()
