"""locwatch mails once when a search fails, and once when it is back."""

from email import message_from_bytes

import pytest
from aiosmtpd.controller import Controller

from tests.support.kit import BASE, free_port
from tests.support.site import drip


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content)["Subject"]))
        return "250 OK"


@pytest.fixture
def smtp():
    controller = Controller(Mailbox(), "127.0.0.1", free_port())
    controller.start()
    yield controller
    controller.stop()


def configure(kit, smtp_port, address):
    text = f"""FailRecipients a@ops.test, b@ops.test
        RestoreRecipients c@ops.test
        Smtp 127.0.0.1:{smtp_port}
        Timeout 5
        Server www.site.test {{ IP {address}  Path "/search.cgi?q=otter" 2 }}"""
    return kit.configure("watch.cnf", text)


def test_one_mail_on_failure_none_while_it_lasts_and_one_on_recovery(kit, smtp):
    kit.crawl_files({"a.html": "otter a", "b.html": "otter b"})
    config = configure(kit, smtp.port, kit.searchd().split("/")[2])
    kit.run("locwatch", "-f", config)
    kit.run("remove", BASE + "a.html")
    for _ in range(2):
        assert "1 results" in kit.run("locwatch", "-f", config, status=1).stdout
    kit.run("crawl")
    for _ in range(2):
        kit.run("locwatch", "-f", config)
    assert smtp.handler == [
        (["a@ops.test", "b@ops.test"], "Search on www.site.test is failing"),
        (["c@ops.test"], "Search on www.site.test is back"),
    ]
    assert kit.json("sestat")["searches"] == 0


def test_a_mail_that_cannot_be_sent_is_tried_again(kit, smtp, serve):
    site = serve({"*": drip(b"HTTP/1.1 200 OK\r\n\r\n")})
    assert "cannot mail" in kit.error(
        "locwatch", "-f", configure(kit, free_port(), f"127.0.0.1:{free_port()}")
    )
    kit.run("locwatch", "-f", configure(kit, smtp.port, site.host), status=1)
    assert len(smtp.handler) == 1
    assert site.asked[0].headers["Host"] == "www.site.test"
