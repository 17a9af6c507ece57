from mountwright.cli import main

main()
