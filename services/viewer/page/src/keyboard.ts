import { useEffect } from "preact/hooks";
import type { PlacedFinding } from "./data/documents";
import { useLatest } from "./hooks";
import { goToEnd, pan, predictionUnit, step, togglePlaying, zoom } from "./stepping";
import type { Controls } from "./view";

export const SHORTCUTS = [
  ["Space", "Play or pause"],
  ["← →", "Step by event"],
  ["Shift ← →", "Step by frame"],
  ["[ ]", "Step by key, or by rollback in a match of ticks"],
  ["P N", "Step by finding"],
  ["Home End", "Go to the start or the end"],
  ["W S", "Zoom in or out; so does the wheel"],
  ["A D", "Pan; so does dragging"],
  ["/", "Search the events"],
  ["Esc", "Let go of the finding and the key"],
] as const;

function actionsOf(
  controls: Controls,
  findings: PlacedFinding[],
  shifted: boolean,
): Record<string, () => void> {
  return {
    " ": () => togglePlaying(controls),
    arrowleft: () => step(controls, findings, shifted ? "frame" : "event", -1),
    arrowright: () => step(controls, findings, shifted ? "frame" : "event", 1),
    "[": () => step(controls, findings, predictionUnit(controls), -1),
    "]": () => step(controls, findings, predictionUnit(controls), 1),
    p: () => step(controls, findings, "finding", -1),
    n: () => step(controls, findings, "finding", 1),
    home: () => controls.go({ rank: 0, time: 0 }),
    end: () => goToEnd(controls),
    w: () => zoom(controls, 1 / 1.4),
    s: () => zoom(controls, 1.4),
    a: () => pan(controls, -0.15),
    d: () => pan(controls, 0.15),
    "/": () => document.querySelector<HTMLElement>(".events input")?.focus(),
    escape: () => controls.change({ finding: undefined, key: undefined }),
  };
}

export function useKeyboard(controls: Controls, findings: PlacedFinding[]): void {
  const latest = useLatest({ controls, findings });
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      if (target.matches("input, select")) {
        if (event.key === "Escape") target.blur();
        return;
      }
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
