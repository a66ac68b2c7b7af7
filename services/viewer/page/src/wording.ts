import type { Key } from "./data/documents";

const COUNT = new Intl.NumberFormat("en");

export function numeral(count: number): string {
  return COUNT.format(count);
}

export function counted(count: number, noun: string): string {
  return `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function seconds(time: number): string {
  return `${time.toFixed(3)} s`;
}

export function lasted(time: number): string {
  if (time < 1) return `${Math.round(time * 1000)} ms`;
  if (time < 120) return `${time.toFixed(2)} s`;
  const minutes = Math.round(time / 60);
  return minutes < 60 ? `${(time / 60).toFixed(1)} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function keyLabel(key: Key): string {
  return `${key.number} ${key.ability}${key.data ? " data" : ""}`.trim();
}
