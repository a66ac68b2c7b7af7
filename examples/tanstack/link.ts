// What the client and the server say to each other: lines of JSON over TCP, each after a delay.
import type { Socket } from "node:net";
import { createInterface } from "node:readline";

export interface Todo {
  id: string; // A temporary one on the client. The server gives the row another.
  text: string;
  request: number; // Which of the client's inserts made it, from 1.
}

export type Answer = { request: number; stored: Todo } | { request: number; refusal: string };

const DELAY_MILLISECONDS = 40;

export function link<In, Out>(socket: Socket, receive: (message: In) => void): (message: Out) => void {
  socket.setNoDelay();
  createInterface({ input: socket }).on("line", (line) => receive(JSON.parse(line) as In));
  return (message) => void setTimeout(() => socket.write(JSON.stringify(message) + "\n"), DELAY_MILLISECONDS);
}
