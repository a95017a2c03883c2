from laprak.cli import main

raise SystemExit(main())
