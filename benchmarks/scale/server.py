"""A real `callqa serve`, and a reviewer who is logged in to it."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from django.conf import settings
from django.test import Client

from qa.accounts.models import Role, User


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process


@contextmanager
def serving(*arguments: str, **environment: str) -> Iterator[Server]:
    command = [sys.executable, "-m", "qa", "serve", "--port", "0", *arguments]
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            if not (address := re.search(r"http://\S+", process.stdout.readline())):
                sys.exit("The server did not start.")
            yield Server(address[0], psutil.Process(process.pid))
        finally:
            process.terminate()
            process.communicate()


def logged_in_client() -> Client:
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", role=Role.REVIEWER)[0])
    return client


def session_cookie() -> tuple[str, str]:
    name = settings.SESSION_COOKIE_NAME
    return name, logged_in_client().cookies[name].value
