"""Sends, receives and settles with Qpid Proton, and prints what it gets. Arguments: the broker's URL and a queue."""
import sys

from proton import Delivery, Message
from proton.reactor import Selector
from proton.utils import BlockingConnection, SyncRequestResponse

url, queue = sys.argv[1:]
connection = BlockingConnection(url, timeout=30)
sender = connection.create_sender(queue)
for number, text in enumerate(["accepted", "released", "failed", "rejected", "x" * 300000]):
    sender.send(Message(body=text, durable=True, properties={"number": number}))

large = connection.create_receiver(queue, options=Selector("number = 4"), name="large")
print("got", len(large.receive().body))
large.accept()

receiver = connection.create_receiver(queue, credit=0, name="small")
for outcome in [Delivery.ACCEPTED, Delivery.RELEASED, Delivery.ACCEPTED, Delivery.MODIFIED, Delivery.ACCEPTED, Delivery.REJECTED]:
    message = receiver.receive()
    print("got", message.body, message.delivery_count)
    receiver.fetcher.unsettled[0].local.failed = outcome == Delivery.MODIFIED
    receiver.fetcher.settle(outcome)

print("reply", SyncRequestResponse(connection, queue + ".requests").call(Message(body="question")).body)
connection.close()
