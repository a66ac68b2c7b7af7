import type { Key } from "./data/documents";
import { COUNTS_PER_SECOND, type Unit } from "./data/reader";

const COUNT = new Intl.NumberFormat("en");
const NAMES = new Intl.Collator("en", { numeric: true });

/** For sorting, with player2 before player10. */
export function byName(a: string, b: string): number {
  return NAMES.compare(a, b);
}

export function numeral(count: number): string {
  return COUNT.format(count);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${numeral(count)} ${count === 1 ? noun : plural}`;
}

/** A few names, or else how many there are. */
export function listed(names: string[], noun: string): string {
  return names.length > 4 ? counted(names.length, noun) : names.join(", ");
}

/** Those of the parts that say something. */
export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** As the program words an attribute's value. */
export function amount(value: number): string {
  return Math.abs(value) < 1e12 ? `${Math.round(value * 1e4) / 1e4}` : value.toExponential(5);
}

/** Empty if the match has no times. */
export function moment(unit: Unit, time: number): string {
  return unit === "time" ? `${time.toFixed(3)} s` : "";
}

/** Empty if the match has only an order. */
export function lasted(unit: Unit, time: number): string {
  if (unit !== "time") return unit === "frame" ? counted(Math.round(time * COUNTS_PER_SECOND), "frame") : "";
  if (time < 1) return `${Math.round(time * 1000)} ms`;
  if (time < 120) return `${time.toFixed(2)} s`;
  const minutes = Math.round(time / 60);
  return minutes < 60 ? `${(time / 60).toFixed(1)} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function whose(owners: string[]): string {
  return owners.length > 2 ? `${owners.length} clients'` : owners.map((owner) => `${owner}'s`).join(" and ");
}

export function keyLabel(key: Key): string {
  return `${key.number} ${key.ability}${key.data ? " data" : ""}`.trim();
}

/** How it ended, and how long that took. */
export function keyOutcome(unit: Unit, { outcome, from, to, decided }: Key): string {
  const since = (words: string, time: number): string =>
    time > from && unit !== "order" ? `${words} ${lasted(unit, time - from)}` : "";
  if (!decided) return outcome + since(" for", to);
  return (
    outcome + since(" after", decided.time) + (to > decided.time ? since(", last answer after", to) : "")
  );
}
