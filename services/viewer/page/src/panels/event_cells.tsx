import type { MatchEvent, Source } from "../data/documents";
import type { Unit } from "../data/reader";
import { termText, type Filter } from "../data/search";
import { counted } from "../wording";

/** A name that filters the events when it is clicked. The table hears the click. */
function Term({ filter, value, text = value }: { filter: Filter; value: string; text?: string }) {
  const term = termText(filter, value);
  return (
    <span class={`term ${filter}`} data-term={term} title={`Filter by ${term}`}>
      {text}
    </span>
  );
}

/** Its words, in which its own ability and keys are terms. */
function wordsOf({ text, ability, keyNumbers = [] }: MatchEvent) {
  const names = keyNumbers.map((key) => `(?<!server )key ${key}`);
  if (ability) names.push(ability.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (names.length === 0) return text;
  return text.split(new RegExp(`(?<!\\S)(${names.join("|")})(?![^\\s,)'])`)).map((part, place) => {
    if (place % 2 === 0) return part;
    return part === ability ? (
      <Term filter="ability" value={part} />
    ) : (
      <Term filter="key" value={part.slice(4)} text={part} />
    );
  });
}

function whenOf(unit: Unit, event: MatchEvent): string {
  return { time: event.time.toFixed(3), frame: `f${event.frame}`, order: "" }[unit];
}

export function Cells({ event, source, unit }: { event: MatchEvent; source: string; unit: Unit }) {
  const { kind, depth = 0 } = event.tick ?? {};
  return (
    <>
      <td class="quiet number">{whenOf(unit, event)}</td>
      <td class="clipped">
        <Term filter="source" value={source} />
      </td>
      <td class="quiet number">#{event.seq}</td>
      <td title={JSON.stringify(event.fields, null, 1)}>
        {event.actor && [<Term filter="actor" value={event.actor} />, " "]}
        {depth > 0 ? (
          <span class="predicted" title="Simulated again">
            {event.text}
          </span>
        ) : (
          wordsOf(event)
        )}
        {kind === "rollback" && <span class="change">rolls back {counted(depth, "tick")}</span>}
        {event.change && <span class="change">{event.change}</span>}
      </td>
      <td class="type">
        <Term filter="type" value={event.fields.type} text="type" />
      </td>
    </>
  );
}

/** The widths of the time, the source and the seq. */
export function columnsOf(events: MatchEvent[], sources: Source[], unit: Unit): string {
  const longest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, text.length), 0);
  const time = longest(events.map((event) => whenOf(unit, event)));
  const source = Math.min(14, longest(sources.map(({ name }) => name)));
  const seq = longest(events.map((event) => `#${event.seq}`));
  return `${time && time + 2}ch ${source + 2}ch ${seq + 2}ch`;
}
