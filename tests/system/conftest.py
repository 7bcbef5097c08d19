from harness.bots.workshop import home  # noqa: F401
