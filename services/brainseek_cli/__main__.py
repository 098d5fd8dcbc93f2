from brainseek_cli.main import main

main()
