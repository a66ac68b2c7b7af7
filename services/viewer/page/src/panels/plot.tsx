import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Reader } from "../data/reader";
import type { Stretch } from "../data/stretch";
import { useSize } from "../hooks";
import { GUTTER, Scale } from "../timeline/layout";
import type { Controls } from "../view";

const HEIGHT = 104;

/** By actor, with the one that changes most first. */
function attributesOf(stretch: Stretch | undefined): Map<string, string[]> {
  const changes = new Map<string, Map<string, number>>();
  const note = (actor: string, attribute: string, count: number): void => {
    const counts = changes.get(actor) ?? new Map<string, number>();
    changes.set(actor, counts.set(attribute, (counts.get(attribute) ?? 0) + count));
  };
  for (const { actor, attribute } of stretch?.slices[0]?.slice.values ?? []) note(actor, attribute, 0);
  for (const { actor = "", values = [] } of stretch?.events ?? [])
    for (const [name] of values) note(actor, name, 1);
  return new Map(
    [...changes].map(([actor, counts]) => [
      actor,
      [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => name),
    ]),
  );
}

/** A point for each change on either side. Changes within one frame share a time, and show as a spike. */
function seriesOf(
  reader: Reader,
  stretch: Stretch,
  sources: number[],
  actor?: string,
  attribute?: string,
): uPlot.AlignedData {
  const times: number[] = [];
  const lines = sources.map((): (number | null)[] => []);
  const add = (time: number, values: (number | null)[]): void => {
    times.push(time);
    lines.forEach((line, side) => line.push(values[side] ?? null));
  };
  for (const { number, slice } of stretch.slices) {
    const own = slice.values.filter((each) => each.actor === actor && each.attribute === attribute);
    const now = sources.map((source) => own.find((each) => each.source === source)?.value ?? null);
    const { from, to } = reader.spanOf(number);
    add(from, now);
    for (const event of slice.events) {
      const value = event.actor === actor && event.values?.find(([name]) => name === attribute);
      if (!value || !sources.includes(event.source)) continue;
      now[sources.indexOf(event.source)] = value[1];
      add(event.time, now);
    }
    add(to, now);
    if (!reader.has(number + 1)) add(to, []);
  }
  return [times, ...lines];
}

/** A canvas cannot use the style sheet's colours by name. */
function colour(element: HTMLElement, name: string): string {
  element.style.color = `var(${name})`;
  return getComputedStyle(element).color;
}

function makePlot(element: HTMLElement, width: number): uPlot {
  const line = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
  const options: uPlot.Options = {
    width,
    height: HEIGHT,
    padding: [8, 0, 8, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, auto: false } },
    axes: [
      { show: false },
      {
        size: GUTTER,
        space: 24,
        font: "11px system-ui",
        stroke: colour(element, "--quiet"),
        ticks: { show: false },
        grid: { stroke: colour(element, "--line"), width: 1 },
      },
    ],
    series: [
      {},
      { ...line, stroke: colour(element, "--accent"), width: 2 },
      { ...line, stroke: colour(element, "--server"), width: 2, dash: [5, 4] },
    ],
  };
  return new uPlot(options, [[], [], []], element);
}

function useThemeChanges(): number {
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    const count = (): void => setChanges((old) => old + 1);
    const listening = new AbortController();
    addEventListener("themechange", count, listening);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", count, listening);
    return () => listening.abort();
  }, []);
  return changes;
}

export function Plot({ controls, stretch }: { controls: Controls; stretch?: Stretch }) {
  const { reader, view, change } = controls;
  const { sources } = reader.outline;
  const [holder, width] = useSize<HTMLDivElement>();
  const plot = useRef<uPlot>();
  const theme = useThemeChanges();
  const attributes = useMemo(() => attributesOf(stretch), [stretch]);
  const actor = view.actor && attributes.has(view.actor) ? view.actor : attributes.keys().next().value;
  const choices = attributes.get(actor ?? "") ?? [];
  const attribute = choices.find((name) => name === view.attribute) ?? choices[0];
  const sides = [
    sources.findIndex(({ name }) => name === view.client),
    sources.findIndex(({ role }) => role === "server"),
  ];
  const data = useMemo(
    () => stretch && seriesOf(reader, stretch, sides, actor, attribute),
    [stretch, view.client, actor, attribute],
  );

  useEffect(() => {
    if (holder.current && width > GUTTER) plot.current = makePlot(holder.current, width);
    return () => plot.current?.destroy();
  }, [width, theme]);
  useEffect(() => {
    plot.current?.setData(data ?? [[], [], []], false);
    plot.current?.setScale("x", { min: view.span.from, max: view.span.to });
  }, [data, view.span.from, view.span.to, width, theme]);

  const scale = new Scale(view.span, width);
  return (
    <div class="plot" role="group" aria-label="Plot">
      <div class="toolbar">
        {attribute ? (
          <>
            <select
              aria-label="Actor"
              value={actor}
              onChange={(event) => change({ actor: event.currentTarget.value })}
            >
              {[...attributes.keys()].sort().map((name) => (
                <option value={name}>{name}</option>
              ))}
            </select>
            <select
              aria-label="Attribute"
              value={attribute}
              onChange={(event) => change({ actor, attribute: event.currentTarget.value })}
            >
              {choices.toSorted().map((name) => (
                <option value={name}>{name}</option>
              ))}
            </select>
            {sides.map(
              (source, side) =>
                source >= 0 && (
                  <span class={side === 0 ? "series" : "series server"}>{sources[source]?.name}</span>
                ),
            )}
          </>
        ) : (
          <span class="quiet">There is no attribute to plot here.</span>
        )}
      </div>
      <div
        class="canvas"
        hidden={!attribute}
        onClick={(click) => controls.move(() => reader.placeAt(scale.timeUnder(click)))}
      >
        <div ref={holder} style={{ height: HEIGHT }} />
        {scale.shows(view.cursor.time) && <div class="needle" style={{ left: scale.x(view.cursor.time) }} />}
      </div>
    </div>
  );
}
