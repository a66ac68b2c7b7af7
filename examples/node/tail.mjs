// Follows a recorder's plain feed with a bare SUB socket, and says so if it misses something.
//
//   hindsight record --log matches --feed tcp://127.0.0.1:7448
//   npm ci && node tail.mjs tcp://127.0.0.1:7448

import { Subscriber } from "zeromq";

const socket = new Subscriber();
socket.connect(process.argv[2] ?? "tcp://127.0.0.1:7448");
socket.subscribe("json/"); // Or one match's, such as "json/events/m1/" and "json/findings/m1/".

let next; // The position that should come next.

function expect(position) {
  if (next === undefined) console.log(`following from position ${position}`);
  else if (position > next) console.log(`missed positions ${next} to ${position - 1}`);
  next = position;
}

for await (const [, body] of socket) {
  const message = JSON.parse(body.toString());
  const sender = JSON.stringify([message.match, message.source]);
  if (message.kind === "heartbeat") {
    expect(message.end.position);
  } else if (message.kind === "events") {
    expect(message.position);
    next += 1;
    for (const event of message.events) console.log(`${sender} #${event.seq} ${JSON.stringify(event.type)}`);
  } else if (message.kind === "finding") {
    const { severity, rule, message: text } = message.finding;
    console.log(`${sender} ${severity}[${rule}]: ${JSON.stringify(text)}`);
  }
}
