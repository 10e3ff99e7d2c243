// Drives @stomp/stompjs over WebSocket for StompLibrariesIT.
//
// PORT send DESTINATION            sends numbers, and prints each that has its receipt
// PORT consume DESTINATION HANG    prints and acknowledges messages, but hangs on number HANG (0: never)
const { Client } = require("@stomp/stompjs");
globalThis.WebSocket = require("ws");

const MAX_MESSAGES = 10_000;
const PAUSE_MS = 5;
const HOUR_MS = 3_600_000;

const [port, role, destination, hangOn] = process.argv.slice(2);

const client = new Client({
  brokerURL: `ws://127.0.0.1:${port}/stomp`,
  connectHeaders: role === "consume" ? { "client-id": "consumer" } : {},
  reconnectDelay: 0,
  onConnect: () => (role === "send" ? send(0) : consume()),
  onStompError: (frame) => console.error("ERROR", frame.body),
  onWebSocketClose: () => process.exit(),
});

function send(number) {
  const receipt = `${number}`;
  client.watchForReceipt(receipt, () => {
    console.log("confirmed", receipt);
    if (number < MAX_MESSAGES) {
      setTimeout(() => client.connected && send(number + 1), PAUSE_MS);
    }
  });
  const headers = { persistent: "true", expires: `${Date.now() + HOUR_MS}`, receipt };
  client.publish({ destination, body: receipt, headers });
}

function consume() {
  const headers = { ack: "client-individual", "activemq.prefetchSize": "10", receipt: "subscribed" };
  if (destination.startsWith("/topic/")) {
    headers["activemq.subscriptionName"] = "durable";
  }
  let count = 0;
  let hung = false;
  const handle = (message) => {
    if (!hung) {
      console.log("got", message.body);
      hung = ++count === Number(hangOn);
    }
    if (!hung) {
      message.ack();
    }
  };
  client.watchForReceipt("subscribed", () => console.log("subscribed"));
  client.subscribe(destination, handle, headers);
}

client.activate();
