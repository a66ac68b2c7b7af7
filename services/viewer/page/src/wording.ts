import type { Key } from "./data/documents";

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function seconds(time: number): string {
  return `${time.toFixed(3)} s`;
}

export function lasted(time: number): string {
  return time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(2)} s`;
}

export function keyLabel(key: Key): string {
  return `${key.number} ${key.ability}${key.data ? " data" : ""}`.trim();
}
