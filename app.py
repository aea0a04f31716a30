"""The Dash app. `gunicorn app:server` and `python app.py` both serve it."""

import os
import pkgutil
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    # Before anything is built: the server's own processes import this module again.
    from components.terminal.serve import main

    sys.exit(main(sys.argv[1:]))

# Mantine needs React 19. Dash reads this when it is first imported, and prints that it has.
os.environ["REACT_VERSION"] = "19.2.4"
with redirect_stdout(None):
    import dash

import pages
from components.cache import cache
from components.classroom import student_routes, teacher_routes
from components.lab import download as simulated_tables
from components.shell import shell, show_failure
from components.web import compression, files, guards, visitor
from components.widgets import routes as widgets
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.supervisor import Supervisor

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>{%css%}
<script src="PREFIX/assets/connection.js"></script>
<link rel="icon" href="PREFIX/assets/favicon.svg">
<link rel="preload" as="font" crossorigin href="PREFIX/assets/fonts/inter-latin-wght-normal.woff2">
</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def build(settings: Settings, store: Store) -> dash.Dash:
    app = dash.Dash(
        __name__,
        title="Scalewright",
        update_title=None,
        index_string=_INDEX.replace("PREFIX/", settings.prefix),
        assets_folder=str(Path(__file__).parent / "assets"),
        # The page loads this one before all others, whose failures it mends.
        assets_ignore=r"^connection\.js$",
        use_pages=True,
        pages_folder="",
        include_pages_meta=False,
        requests_pathname_prefix=settings.prefix,
        routes_pathname_prefix="/",
        suppress_callback_exceptions=True,
        health_endpoint="healthz",
        shared_storage=None,
        on_error=show_failure,
    )
    for module in pkgutil.walk_packages(pages.__path__, "pages."):
        import_module(module.name)
    app.layout = shell()
    compression.install(app.server)
    guards.install(app.server, settings)
    visitor.install(app.server, store, settings)
    for routes in (files.routes, widgets.routes, simulated_tables.routes):
        app.server.register_blueprint(routes)
    for routes in (student_routes.routes, teacher_routes.routes):
        app.server.register_blueprint(routes)
    cache.init_app(app.server)
    return app


_settings = Settings.from_environment()
_store = Store(_settings.home)
Supervisor(_store.home).start()
app = build(_settings, _store)
server = app.server
