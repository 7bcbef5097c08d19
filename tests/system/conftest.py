from tests.bots.workshop import home  # noqa: F401
