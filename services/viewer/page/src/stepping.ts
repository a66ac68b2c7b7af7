import { useEffect } from "preact/hooks";
import type { Controls } from "./controls";
import type { MatchEvent, Place, PlacedFinding, Slice } from "./data/documents";
import type { Direction, Reader } from "./data/reader";
import { messageOf, useLatest } from "./hooks";
import { around, clientsOf, comparing, predictsByTicksAlone, type View } from "./view";

export type Stride = "event" | "frame" | "key" | "rollback" | "finding";

/** Frames, keys and rollbacks are the compared client's, or the server's if there is none. */
function ownSource(reader: Reader, view: View): number {
  return Math.max(
    0,
    reader.outline.sources.findIndex(({ name }) => name === view.client),
  );
}

/** The last event of the next frame in which something happened, or of the one before. */
async function endOfFrame(reader: Reader, view: View, direction: Direction): Promise<Place | undefined> {
  const source = ownSource(reader, view);
  const isOwn = (event: MatchEvent): boolean => event.source === source;
  const { rank } = view.cursor;
  const from = await reader.seek(direction === 1 ? rank : rank + 1, direction, isOwn);
  if (!from) return undefined;
  const beyond = await reader.seek(
    from.rank,
    direction,
    (event) => isOwn(event) && event.frame !== from.frame,
  );
  return direction === -1 ? beyond : reader.seek(beyond?.rank ?? reader.outline.events, -1, isOwn);
}

function stepToKey({ reader, move }: Controls, direction: Direction): void {
  move(async (view) => {
    const source = ownSource(reader, view);
    const beginsAKey = (event: MatchEvent, { keys }: Slice): boolean =>
      event.source === source && event.key !== undefined && keys.some(({ rank }) => rank === event.rank);
    const first = await reader.seek(view.cursor.rank, direction, beginsAKey);
    return first && { ...first, also: { key: await reader.keyOf(first) } };
  });
}

function stepToRollback({ reader, move }: Controls, direction: Direction): void {
  move((view) => {
    const own = ownSource(reader, view);
    return reader.seek(
      view.cursor.rank,
      direction,
      ({ source, tick }) => source === own && tick?.kind === "rollback",
    );
  });
}

/** What the brackets step by. */
export function predictionStride({ reader }: Controls): Stride {
  return predictsByTicksAlone(reader.outline) ? "rollback" : "key";
}

function stepToFinding({ view, choose }: Controls, findings: PlacedFinding[], direction: Direction): void {
  const inOrder = findings.toSorted((a, b) => a.place.rank - b.place.rank);
  if (direction === -1) inOrder.reverse();
  // Several may share an event.
  const at = inOrder.findIndex(
    ({ finding, place }) => finding.id === view.finding && place.rank === view.cursor.rank,
  );
  const next =
    at >= 0 ? inOrder[at + 1] : inOrder.find(({ place }) => (place.rank - view.cursor.rank) * direction > 0);
  if (next) choose(next);
}

export function step(
  controls: Controls,
  findings: PlacedFinding[],
  stride: Stride,
  direction: Direction,
): void {
  const { reader, move } = controls;
  if (stride === "event") move((view) => reader.seek(view.cursor.rank, direction, () => true));
  if (stride === "frame") move((view) => endOfFrame(reader, view, direction));
  if (stride === "key") stepToKey(controls, direction);
  if (stride === "rollback") stepToRollback(controls, direction);
  if (stride === "finding") stepToFinding(controls, findings, direction);
}

export function zoom({ view, show }: Controls, factor: number, about = view.cursor.time): void {
  const { from, to } = view.span;
  const fixed = about >= from && about <= to ? about : (from + to) / 2;
  show({ from: fixed - (fixed - from) * factor, to: fixed + (to - fixed) * factor });
}

export function pan({ view, show }: Controls, widths: number): void {
  const { from, to } = view.span;
  show({ from: from + (to - from) * widths, to: to + (to - from) * widths });
}

/** Brings the cursor to the middle of the timeline. Play goes on from there. */
export function centreCursor({ reader, move }: Controls): void {
  move(async ({ span, playing }) => ({
    ...(await reader.placeAt((span.from + span.to) / 2)),
    also: { playing },
  }));
}

/** Brings the timeline to the cursor. */
export function showCursor({ view: { cursor, span }, show }: Controls): void {
  show(around(cursor.time, span.to - span.from));
}

export function stepToClient({ reader, view, change }: Controls, direction: Direction): void {
  const names = clientsOf(reader.outline).map(({ name }) => name);
  change(comparing(view, names.at((names.indexOf(view.client) + direction) % names.length)));
}

export function togglePlaying({ view, reader, go, change }: Controls): void {
  if (view.playing) change({ playing: false });
  else go(view.cursor.time < reader.outline.duration ? view.cursor : { rank: 0, time: 0 }, { playing: true });
}

export function goToEnd({ reader, move }: Controls): void {
  move(() => reader.placeAt(Infinity), { following: true });
}

export function usePlayback(controls: Controls): void {
  const latest = useLatest(controls);
  useEffect(() => {
    let playing = controls.view.playing;
    const play = async (): Promise<void> => {
      for (let then = performance.now(); playing;) {
        await new Promise(requestAnimationFrame);
        const { reader, view, go } = latest.current;
        const now = performance.now();
        const place = await reader.placeAt(view.cursor.time + Math.min(now - then, 250) * 1e-3 * view.speed);
        then = now;
        // The cursor may have been moved meanwhile.
        if (playing && latest.current.view.playing && latest.current.view.cursor === view.cursor)
          go(place, { playing: place.time < reader.outline.duration });
      }
    };
    play().catch((error) => controls.change({ playing: false, notice: messageOf(error) }));
    return () => (playing = false);
  }, [controls.view.playing]);
}
