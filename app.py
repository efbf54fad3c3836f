"""`python app.py` and `gunicorn app:server` serve the dashboard."""

if __name__ == "__main__":
    from cohortlens.cli import main

    raise SystemExit(main())

from cohortlens.web.factory import create_server

server = create_server()
