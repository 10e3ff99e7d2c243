// Sends, receives and settles with rhea, and prints what it gets. Arguments: the broker's URL and a queue.
const container = require('rhea');

const [url, queue] = [new URL(process.argv[2]), process.argv[3]];
// Without a user name rhea skips SASL.
const connection = container.connect({ host: url.hostname, port: url.port, reconnect: false });
const once = (link, event) => new Promise((resolve) => link.once(event, resolve));

async function send(sender, message) {
  if (!sender.sendable()) await once(sender, 'sendable');
  sender.send(message);
  await once(sender, 'accepted');
}

function receive(receiver) {
  receiver.add_credit(1);
  return once(receiver, 'message');
}

async function main() {
  const sender = connection.open_sender(queue);
  for (const [number, body] of ['accepted', 'released', 'failed', 'rejected', 'x'.repeat(300000)].entries()) {
    await send(sender, { body, durable: true, application_properties: { number } });
  }

  const filter = container.filter.selector('number = 4');
  const large = await receive(connection.open_receiver({ source: { address: queue, filter }, credit_window: 0 }));
  console.log('got', large.message.body.length);

  const receiver = connection.open_receiver({ source: queue, credit_window: 0, autoaccept: false });
  const accept = (delivery) => delivery.accept();
  const release = (delivery) => delivery.release();
  const fail = (delivery) => delivery.modified({ delivery_failed: true });
  const reject = (delivery) => delivery.reject({ condition: 'example:unwanted' });
  for (const settle of [accept, release, accept, fail, accept, reject]) {
    const { message, delivery } = await receive(receiver);
    console.log('got', message.body, message.delivery_count ?? 0);
    settle(delivery);
    // rhea writes a flow before a disposition of the same tick.
    await new Promise(setImmediate);
  }

  const replies = connection.open_receiver({ source: { dynamic: true }, credit_window: 0 });
  await once(replies, 'receiver_open');
  const question = { to: `${queue}.requests`, reply_to: replies.source.address, body: 'question' };
  await send(connection.open_sender({ target: {} }), question);
  console.log('reply', (await receive(replies)).message.body);
  connection.close();
}

main();
