"""Drives stomp.py for StompLibrariesIT.

PORT send DESTINATION            sends numbers, and prints each that has its receipt
PORT consume DESTINATION HANG    prints and acknowledges messages, but hangs on number HANG (0: never)
"""

import queue
import sys
import time

import stomp

MAX_MESSAGES = 10_000
PAUSE_SECONDS = 0.005
HOUR_MS = 3_600_000


class Frames(stomp.ConnectionListener):
    def __init__(self):
        self.receipts = queue.Queue()
        self.messages = queue.Queue()

    def on_receipt(self, frame):
        self.receipts.put(frame.headers["receipt-id"])

    def on_message(self, frame):
        self.messages.put(frame)

    def on_error(self, frame):
        print("ERROR", frame.body, file=sys.stderr)


def connect(port, headers):
    frames = Frames()
    connection = stomp.Connection12([("127.0.0.1", port)], heartbeats=(10_000, 10_000))
    connection.set_listener("frames", frames)
    connection.connect(wait=True, headers=headers)
    return connection, frames


def send(port, destination):
    connection, frames = connect(port, {})
    for number in map(str, range(MAX_MESSAGES)):
        expires = int(time.time() * 1000) + HOUR_MS
        try:
            connection.send(destination, number, persistent="true", expires=expires, receipt=number)
        except (stomp.exception.NotConnectedException, OSError):
            return
        print("confirmed", frames.receipts.get(timeout=120))
        time.sleep(PAUSE_SECONDS)


def consume(port, destination, hang_on):
    connection, frames = connect(port, {"client-id": "consumer"})
    headers = {"activemq.prefetchSize": 10, "receipt": "subscribed"}
    if destination.startswith("/topic/"):
        headers["activemq.subscriptionName"] = "durable"
    connection.subscribe(destination, id="1", ack="client-individual", headers=headers)
    print(frames.receipts.get(timeout=120))
    for count in range(1, MAX_MESSAGES):
        message = frames.messages.get(timeout=120)
        print("got", message.body)
        if count == hang_on:
            time.sleep(120)
            return
        connection.ack(message.headers["ack"])


if sys.argv[2] == "send":
    send(int(sys.argv[1]), sys.argv[3])
else:
    consume(int(sys.argv[1]), sys.argv[3], int(sys.argv[4]))
