import { useState } from "preact/hooks";
import type { Controls } from "../controls";
import { FILTERS, termsOf, termText, type Filter } from "../data/search";

/** What was typed, with its last word completed: by the filters of the event at the cursor, or by any value of one. */
function completions({ view, event, reader: { outline } }: Controls): string[] {
  const sources = outline.sources.map(({ name }) => name);
  const ofEvent = event && { ...termsOf(event), source: [sources[event.source]] };
  const ofMatch: Record<Filter, (string | number | undefined)[]> = {
    key: ofEvent?.key ?? [],
    ability: outline.abilities.toSorted(),
    actor: outline.actors.map(({ name }) => name).sort(),
    source: sources,
    type: outline.types,
  };
  const start = view.search.lastIndexOf(" ") + 1;
  const begun = FILTERS.find((filter) => view.search.startsWith(`${filter}:`, start));
  const terms = begun
    ? ofMatch[begun].map((value) => termText(begun, value ?? ""))
    : FILTERS.map((filter) => termText(filter, ofEvent?.[filter][0] ?? ""));
  return terms.map((term) => view.search.slice(0, start) + term);
}

export function SearchBox({ controls }: { controls: Controls }) {
  const [isFocused, setFocused] = useState(false);
  return (
    <>
      <input
        class="spacer"
        type="search"
        list="completions"
        autocomplete="off"
        spellcheck={false}
        placeholder="Text, or key:1 ability: actor: source: type:"
        aria-label="Search the events"
        value={controls.view.search}
        onInput={(event) => controls.change({ search: event.currentTarget.value })}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      <datalist id="completions">
        {isFocused && completions(controls).map((value) => <option value={value} />)}
      </datalist>
    </>
  );
}
