import { useLayoutEffect } from "preact/hooks";
import type { Controls } from "./controls";
import type { PlacedFinding } from "./data/documents";
import { useLatest } from "./hooks";
import {
  centreCursor,
  goToEnd,
  pan,
  predictionStride,
  showCursor,
  step,
  stepToClient,
  togglePlaying,
  zoom,
} from "./stepping";

export const SHORTCUTS = [
  ["Space K", "Play or pause. On a button or a checkbox, Space presses that"],
  ["← →", "Step by event"],
  ["Shift ← →", "Step by frame"],
  ["[ ]", "Step by key, or by rollback in a match of ticks"],
  ["P N", "Step by finding"],
  [", .", "Compare the previous or the next client"],
  ["Home End", "Go to the start or the end"],
  ["W S", "Zoom in or out; so does the wheel"],
  ["A D", "Pan; so does dragging"],
  ["C", "Bring the cursor to the middle of the timeline"],
  ["F", "Bring the timeline to the cursor"],
  ["/", "Search the events"],
  ["↑ ↓", "Move through a list or a menu"],
  ["Esc", "Leave a box, or let go of the finding and the key"],
] as const;

function actionsOf(
  controls: Controls,
  findings: PlacedFinding[],
  shifted: boolean,
): Record<string, () => void> {
  return {
    " ": () => togglePlaying(controls),
    k: () => togglePlaying(controls),
    arrowleft: () => step(controls, findings, shifted ? "frame" : "event", -1),
    arrowright: () => step(controls, findings, shifted ? "frame" : "event", 1),
    "[": () => step(controls, findings, predictionStride(controls), -1),
    "]": () => step(controls, findings, predictionStride(controls), 1),
    p: () => step(controls, findings, "finding", -1),
    n: () => step(controls, findings, "finding", 1),
    ",": () => stepToClient(controls, -1),
    ".": () => stepToClient(controls, 1),
    home: () => controls.go({ rank: 0, time: 0 }),
    end: () => goToEnd(controls),
    w: () => zoom(controls, 1 / 1.4),
    s: () => zoom(controls, 1.4),
    a: () => pan(controls, -0.15),
    d: () => pan(controls, 0.15),
    c: () => centreCursor(controls),
    f: () => showCursor(controls),
    "/": () => document.querySelector<HTMLElement>(".events input")?.focus(),
    escape: () => controls.change({ finding: undefined, key: undefined }),
  };
}

export function useKeyboard(controls: Controls, findings: PlacedFinding[]): void {
  const latest = useLatest({ controls, findings });
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      if (target.matches("[type=search]")) {
        if (event.key !== "Escape") return;
        event.preventDefault(); // Which would empty the box.
        return target.blur();
      }
      if (event.key === " " && target.matches("button, [type=checkbox]")) return;
      // AltGr, which some layouts need for brackets, is reported as Ctrl and Alt.
      if (event.metaKey || event.ctrlKey !== event.altKey || document.querySelector("dialog[open]")) return;
      const action = actionsOf(latest.current.controls, latest.current.findings, event.shiftKey)[
        event.key.toLowerCase()
      ];
      if (action) event.preventDefault();
      action?.();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

/** For a long list, which Tab enters at one row: the up and down arrows move through the rest. */
export function moveThroughList(event: KeyboardEvent): void {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!direction) return;
  const rows = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("button:enabled, a")];
  event.preventDefault();
  rows[rows.indexOf(event.target as HTMLElement) + direction]?.focus();
}
