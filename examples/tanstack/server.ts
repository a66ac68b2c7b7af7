// node server.js PORT_FILE: keeps a list of todos for one client, and refuses a text that it already has.
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { openTrace } from "../recording/trace.mjs";
import { INSERT, ROW } from "./events.js";
import { type Answer, type Todo, link } from "./link.js";

const [portFile] = process.argv.slice(2);
if (!portFile) throw new Error("usage: server.js PORT_FILE");

const write = openTrace("server", "server");
const todos: Todo[] = [];
write("attribute_changed", { actor: "todos", attribute: "length", base: todos.length });

function insert({ text, request }: Todo): Answer {
  const from = { client: "alice", key: request };
  if (todos.some((todo) => todo.text === text)) {
    write("activation_refused", { ...INSERT, ...from, reason: "duplicate" });
    return { request, refusal: "duplicate" };
  }
  write("activation_accepted", { ...INSERT, ...from });
  const stored = { id: `row-${todos.length + 1}`, text, request };
  todos.push(stored);
  write("effect_applied", { ...ROW, ...from, handle: todos.length, origin: "authority" });
  return { request, stored };
}

const server = createServer((socket) => {
  const send = link<Todo, Answer>(socket, (todo) => send(insert(todo)));
  server.close();
});
server.listen(0, "127.0.0.1", () => writeFileSync(portFile, `${(server.address() as AddressInfo).port}\n`));
