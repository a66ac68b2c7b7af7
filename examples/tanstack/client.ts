// node client.js VERSION PORT: adds todos optimistically, on that version of @tanstack/db.
import { webcrypto } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type * as TanStack from "tanstack-db-0.6.7";
import { record } from "./adapter.js";
import { type Answer, type Todo, link } from "./link.js";

// The library expects this global, which Node.js 18 lacks.
if (!("crypto" in globalThis)) Object.assign(globalThis, { crypto: webcrypto });

const [version, port] = process.argv.slice(2);
if (!version || !port) throw new Error("usage: client.js VERSION PORT");
const db = (await import(`tanstack-db-${version}`)) as typeof TanStack;

const socket = connect(Number(port), "127.0.0.1");
const answers = new EventEmitter();
const send = link<Answer, Todo>(socket, (answer) => {
  recording.answered(answer.request, "stored" in answer);
  if ("stored" in answer) answers.emit("stored", answer.stored);
  answers.emit(String(answer.request), answer);
});

const todos = db.createCollection<Todo, string>({
  getKey: (todo) => todo.id,
  sync: {
    sync({ begin, write, commit, markReady }) {
      answers.on("stored", (value: Todo) => {
        begin();
        write({ type: "insert", value });
        commit();
      });
      markReady();
    },
  },
  async onInsert({ transaction }) {
    const todo = transaction.mutations[0].modified;
    send(todo);
    const [answer] = (await once(answers, String(todo.request))) as [Answer];
    if ("refusal" in answer) throw new Error(answer.refusal);
  },
});
const recording = record(todos);
// What a page would show.
const list = db.createLiveQueryCollection((query) => query.from({ todos }));
await list.preload();

// The inserts of a burst are in flight together. Those that will be refused go alone: while synced rows are held
// back, both versions also hold back the news of a rollback, which Hindsight would rightly report.
let request = 0;
for (const burst of [["milk"], ["milk"], ["eggs", "tea"], ["tea"], ["jam", "rice"]]) {
  const inserts = burst.map((text) => {
    recording.requested(++request);
    return todos.insert({ id: `temporary-${request}`, text, request }).isPersisted.promise;
  });
  await Promise.allSettled(inserts);
  await sleep(20);
}
console.error(`the list shows: ${list.toArray.map((todo) => todo.text).join(", ")}`);
socket.end();
await list.cleanup();
