"""The AMQP clients of this example. Arguments: the broker's URL, and one of publish, work and remind."""
import sys

from proton import Data, Message, Terminus, symbol
from proton.reactor import ReceiverOption
from proton.utils import BlockingConnection

url, step = sys.argv[1:]


class SharedDurable(ReceiverOption):
    """The link's name is the subscription's. As it is global, any client may join it."""

    def apply(self, receiver):
        receiver.source.durability = Terminus.DELIVERIES
        receiver.source.expiry_policy = Terminus.EXPIRE_NEVER
        capabilities = receiver.source.capabilities
        capabilities.put_array(False, Data.SYMBOL)
        capabilities.enter()
        capabilities.put_symbol("shared")
        capabilities.put_symbol("global")
        capabilities.exit()


def join():
    connection = BlockingConnection(url)
    return connection, connection.create_receiver("topic://orders", name="billing", credit=0, options=SharedDurable())


def publish():
    connection, _ = join()
    sender = connection.create_sender("topic://orders")
    for order in ["Volvo V70", "Saab 9-5", "Volvo C30", "Saab 9-3"]:
        sender.send(Message(body=order, durable=True, group_id=order.split()[0]))
        print("confirmed", order)
    connection.close()


def work():
    workers = [join(), join()]
    for number, (connection, receiver) in 2 * list(enumerate(workers, 1)):
        print("worker", number, "got", receiver.receive(timeout=30).body)
        receiver.accept()
    for connection, _ in workers:
        connection.close()


def remind():
    connection = BlockingConnection(url)
    delay = {symbol("x-opt-delivery-delay"): 1000}
    connection.create_sender("reminders").send(Message(body="Send the invoices", durable=True, annotations=delay))
    connection.close()


{"publish": publish, "work": work, "remind": remind}[step]()
