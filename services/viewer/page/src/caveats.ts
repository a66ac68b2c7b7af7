// What the user must know in order not to trust the page too far.
import type { Findings, Outline } from "./data/documents";
import type { Reader } from "./data/reader";
import { counted, listed, numeral } from "./wording";

function leftOut({ outline: { events, sliceEvents }, kept }: Reader): string[] {
  const count = kept.reduce((sum, slice) => sum + Math.min(sliceEvents, events - slice * sliceEvents), 0);
  if (count === events) return [];
  return [
    `To stay small, this file keeps what surrounds the findings, and leaves out ${counted(events - count, "event")} of ${numeral(events)}.`,
  ];
}

function unchecked({ shortfalls, absent, skipped }: Findings): string[] {
  const said = shortfalls
    .filter((each) => each.unchecked > 0)
    .map(
      (each) => `${each.source} ${each.reason}, so ${counted(each.unchecked, "rule")} could not be checked.`,
    );
  // What falls short and is checked in full lacks only its end.
  const unfinished = shortfalls
    .filter((each) => each.unchecked === 0 && !each.ended)
    .map(({ source }) => source);
  if (unfinished.length > 0)
    said.push(
      `No end was recorded for ${listed(unfinished, "source")}: the match is still going on, or was cut short.`,
    );
  if (absent) said.push(`No ${absent} was recorded, so the two sides were not compared.`);
  for (const [reason, alike] of Map.groupBy(skipped, (each) => each.reason)) {
    const others = alike.length > 1 ? ` (like ${counted(alike.length - 1, "other source")})` : "";
    const rules = [...new Set(alike.flatMap((each) => each.rules))].join(", ");
    said.push(`${alike[0]?.source ?? ""}${others} ${reason}${rules && `; not checked: ${rules}`}.`);
  }
  return said;
}

function untimed({ sources }: Outline, hasClock: boolean): string[] {
  return (["frame", "event"] as const).flatMap((unit) => {
    const names = sources.filter(({ timedBy }) => timedBy === unit).map(({ name }) => name);
    if (names.length === 0) return [];
    const lacking = unit === "frame" ? "times" : "times or frames";
    const layout = `laid out ${unit === "frame" ? "by frame" : "in order"}${hasClock ? `, with each ${unit} as 1/60 s` : ""}`;
    return `No ${lacking} were recorded for ${listed(names, "source")}, so events are ${layout}.`;
  });
}

export function caveats(reader: Reader, findings: Findings | undefined): string {
  return [
    ...leftOut(reader),
    ...untimed(reader.outline, reader.unit === "time"),
    ...(findings ? unchecked(findings) : []),
  ].join(" ");
}
