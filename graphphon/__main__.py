from graphphon.cli import main

main()
