from refserver.cli import main

main()
