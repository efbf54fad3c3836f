"""The campus's web server: `gunicorn --config python:cohortlens.web.gunicorn`."""

import gc
import logging
import os

from cohortlens.service.logs import JSON_LOGGING

# Analyses spread themselves over the cores, where the linear algebra's own threads only get in the way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000)  # as the command does: a full collection stops every request for 100 ms
logging.captureWarnings(True)

wsgi_app = "cohortlens.web.factory:create_server()"  # in each process, since threads do not outlive a fork
bind = "0.0.0.0:8050"
workers = int(os.environ.get("WEB_CONCURRENCY", "2"))
worker_class = "gthread"
threads = 16  # most of them wait for a job or the database
timeout = 120  # for a process that has hung: with threads, a request may take longer
keepalive = 75  # longer than a proxy keeps its end, so that it never sends on a closed connection
graceful_timeout = 8  # Docker kills after ten seconds
control_socket_disable = True
logconfig_dict = JSON_LOGGING
