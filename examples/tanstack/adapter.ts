// All that ties TanStack DB to Hindsight. It uses public hooks only, and writes what it sees: a row counts as
// undone when the collection says that it is gone, not when it ought to be.
import type { Collection } from "tanstack-db-0.6.7";
import { openTrace } from "../recording/trace.mjs";
import { INSERT, ROW } from "./events.js";
import type { Todo } from "./link.js";

export interface Recording {
  requested(key: number): void;
  answered(key: number, accepted: boolean): void;
}

export function record(todos: Collection<Todo, string>): Recording {
  const write = openTrace("alice", "client");
  todos.subscribeChanges((changes) => {
    for (const { type, value: row } of changes) {
      const key = row.request;
      if (type === "insert" && row.$synced) {
        // The library holds synced rows back while an insert is pending, so this is where a key catches up.
        const base = todos.toArray.filter((each) => each.$synced).length;
        write("attribute_changed", { actor: "todos", attribute: "length", base });
        write("key_caught_up", { key });
      } else if (type === "insert") {
        write("effect_applied", { ...ROW, handle: key, key, origin: "predicted" });
      } else if (type === "delete") {
        write("effect_removed", { handle: key, cause: "rollback" });
      }
    }
  });
  return {
    requested: (key) => write("activation_requested", { ...INSERT, key }),
    answered: (key, yes) => write(yes ? "activation_confirmed" : "activation_rejected", { ...INSERT, key }),
  };
}
