"""The manual's nginx configuration, with HTTPS and a path prefix, in front of a real server."""

import os
import re
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from distributed import Security
from playwright.sync_api import expect

from core.runs.examples import table_content
from tests.browser.navigating import go
from tests.conftest import need
from tests.folders import ROOT
from tests.serving import Server, wait_for

# Chromium takes any name under localhost for this machine. To the server it is a public name.
HOST = "scales.localhost"
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    {site}
}}
"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def public_address(tmp_path):
    """Only the name, the ports and the certificate's folder differ from the manual."""
    nginx = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    need(nginx, "nginx")
    manual = (ROOT / "docs/deployment.md").read_text("utf-8").replace("scales.example.org", HOST)
    hosts, prefix = re.search(r"SCALEWRIGHT_HOSTS=(\S+) SCALEWRIGHT_PREFIX=(\S+)", manual).groups()
    site = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    keys = Security.temporary()
    (tmp_path / "certificate.pem").write_text(keys.tls_ca_file)
    (tmp_path / "key.pem").write_text(keys.tls_client_key)
    with Server(tmp_path / "home", hosts=hosts, prefix=prefix, workers=1) as server:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        for shown, ours in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "127.0.0.1:8050": urlsplit(server.url).netloc,
            "/etc/ssl/scales": str(tmp_path),
        }.items():
            assert shown in site
            site = site.replace(shown, ours)
        (tmp_path / "nginx.conf").write_text(NGINX.format(site=site))
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_for(lambda: listens(port), seconds=20)
                yield f"https://{HOST}:{port}{prefix}"
            finally:
                proxy.terminate()


def downloaded(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def over_a_megabyte():
    header, *rows = table_content("example-slider").splitlines()
    remark = b"x" * (1_500_000 // len(rows))
    return b"\n".join([header + b",remark", *(row + b"," + remark for row in rows)])


def test_teaching_fitting_and_sharing_through_nginx(public_address, visit):
    page, guest = (visit(public_address, ignore_https_errors=True) for _ in range(2))
    page.goto(public_address)
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/tools/scales")

    go(page, "Learn", "Mean curves")
    sentence = page.locator(".widget-sentence").first
    expect(sentence).not_to_be_empty()
    before = sentence.inner_text()
    page.get_by_role("slider").first.press("End")
    expect(sentence).not_to_have_text(before)
    assert b"," in downloaded(page, page.get_by_text("CSV", exact=True).first)

    page.goto(f"{public_address}/lessons?lesson=bounds")
    page.get_by_role("button", name="Present").click()
    page.get_by_role("button", name="QR code").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    expect(page.get_by_role("dialog")).to_contain_text(f"{public_address}/lessons?lesson=bounds")

    page.goto(f"{public_address}/data")
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": over_a_megabyte()}
    page.locator("input[type=file]").set_input_files(file)
    page.locator("#data-fit").click()
    for name, start in (("Report", b"<!"), ("Workbook", b"PK"), ("Request", b"{")):
        assert downloaded(page, page.get_by_role("link", name=name)).startswith(start)

    guest.goto(page.url)
    expect(guest.get_by_role("heading", name="No such analysis")).to_be_visible()
    page.get_by_role("button", name="Share mine.csv").click()
    page.get_by_role("button", name="Create a link").click()
    link = page.locator("#manage-link").input_value()
    assert link.startswith(f"{public_address}/results/shared-")
    guest.goto(link)
    expect(guest.locator("#analysis-verdict")).to_have_text(page.inner_text("#analysis-verdict"))
    expect(guest.locator(".js-plotly-plot").first).to_be_visible()
