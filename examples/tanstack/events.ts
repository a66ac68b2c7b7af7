// The fields that the events of both sides share.

// The list is one actor, and each row adds one to its length.
export const INSERT = { actor: "todos", ability: "insert" };
export const ROW = {
  actor: "todos",
  effect: "row",
  instant: true,
  modifiers: [{ attribute: "length", op: "add", value: 1 }],
};
