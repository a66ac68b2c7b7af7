// Prints events as the lines of a trace, for `hindsight publish --follow` to read.
export type Write = (type: string, fields?: object) => void;

export function openTrace(source: string, role: "client" | "server"): Write {
  let frame = 0;
  let frameEnd: NodeJS.Immediate | undefined;
  const write: Write = (type, fields) => {
    // A frame is one turn of the event loop, after which a page could be painted.
    frameEnd ??= setImmediate(() => {
      frame += 1;
      frameEnd = undefined;
    });
    console.log(JSON.stringify({ source, frame, time: performance.now() / 1000, type, ...fields }));
  };
  write("source_started", { role });
  process.once("beforeExit", () => write("source_stopped"));
  return write;
}
