import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Controls } from "../controls";
import { isFile } from "../data/feed";
import { seriesOf, seriesOfDigest, valuesIn, type Values } from "../data/series";
import { useLoaded, useSize } from "../hooks";
import type { Scene } from "../scene";
import { useGestures } from "../timeline/gestures";
import { GUTTER, Scale } from "../timeline/layout";
import { ownersOf } from "../view";
import { amount, byName, dotted, moment, whose } from "../wording";

interface Props {
  controls: Controls;
  scene: Scene;
}

/** A canvas cannot use the style sheet's colours by name. */
function colour(element: HTMLElement, name: string): string {
  element.style.color = `var(${name})`;
  return getComputedStyle(element).color;
}

function makePlot(element: HTMLElement, width: number, height: number, dense: boolean): uPlot {
  const line = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false }, width: dense ? 1 : 2 };
  const options: uPlot.Options = {
    width,
    height,
    padding: [8, 0, 8, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, auto: false } },
    axes: [
      { show: false },
      {
        size: GUTTER,
        space: 20,
        font: "11px system-ui",
        stroke: colour(element, "--quiet"),
        ticks: { show: false },
        grid: { stroke: colour(element, "--line"), width: 1 },
      },
    ],
    series: [
      {},
      { ...line, stroke: colour(element, "--accent") },
      { ...line, stroke: colour(element, "--server"), dash: [5, 4] },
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

/** The actor and the attribute. What is plotted stays on offer even where the timeline has nothing of it. */
function Subject({ controls: { reader, change }, scene: { attributes, plotted } }: Props) {
  const { actor = "", attribute } = plotted;
  const actors = useMemo(
    () =>
      [...new Set([actor, ...attributes.keys()])]
        .sort(byName)
        .map((name) => <option value={name}>{dotted(name, whose(ownersOf(reader.outline, name)))}</option>),
    [attributes, actor],
  );
  const chooseActor = (chosen: string): void => {
    const choices = attributes.get(chosen) ?? [];
    change({ actor: chosen, attribute: choices.find((name) => name === attribute) ?? choices[0] });
  };
  return (
    <>
      <select aria-label="Actor" value={actor} onChange={(event) => chooseActor(event.currentTarget.value)}>
        {actors}
      </select>
      {attribute === undefined ? (
        <span class="quiet">No attribute of it was recorded.</span>
      ) : (
        <select
          aria-label="Attribute"
          value={attribute}
          onChange={(event) => change({ actor, attribute: event.currentTarget.value })}
        >
          {[...new Set([attribute, ...(attributes.get(actor) ?? [])])].sort().map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      )}
    </>
  );
}

function valuesAt([times, ...lines]: uPlot.AlignedData, time: number): Values {
  const point = (times as number[]).findLastIndex((each) => each <= time);
  return lines.map((line) => line[point] ?? null);
}

/** Each side's value under the pointer, or else at the cursor. */
function Readout({
  controls: { reader, view },
  scene: { plotted },
  pointed,
}: Props & { pointed?: { time: number; values: Values } }) {
  const number = reader.sliceOf(view.cursor.rank);
  const slice = useLoaded(
    async () => (reader.has(number) ? reader.events(number) : undefined),
    [reader, number],
  ).value;
  const values = pointed?.values ?? (slice && valuesIn(slice, plotted, view.cursor.rank));
  return (
    <output aria-label="Plotted values" aria-live="off" class="clipped">
      {plotted.sources.map((source, side) => {
        const value = values?.[side] ?? null;
        return (
          source >= 0 && (
            <span class={side === 0 ? "series" : "series server"}>
              {reader.outline.sources[source]?.name} <b>{value === null ? "–" : amount(value)}</b>{" "}
            </span>
          )
        );
      })}
      at {pointed ? moment(reader.unit, pointed.time) || "the pointer" : "the cursor"}
    </output>
  );
}

export function Plot({ controls, scene }: Props) {
  const { reader, view } = controls;
  const { stretch, digest, plotted } = scene;
  const { actor, attribute } = plotted;
  const [holder, width, height] = useSize<HTMLDivElement>();
  const plot = useRef<uPlot>();
  const dense = digest !== undefined;
  const theme = useThemeChanges();
  const data = useMemo(
    () => (digest ? seriesOfDigest(digest, plotted) : stretch && seriesOf(reader, stretch, plotted)),
    [stretch, digest, plotted],
  );

  useEffect(() => {
    if (holder.current && width > GUTTER) plot.current = makePlot(holder.current, width, height, dense);
    return () => plot.current?.destroy();
  }, [width, height, dense, theme]);
  useEffect(() => {
    plot.current?.setData(data ?? [[], [], []], false);
    plot.current?.setScale("x", { min: view.span.from, max: view.span.to });
  }, [data, view.span.from, view.span.to, width, height, theme]);

  const scale = new Scale(view.span, width);
  const [pointedAt, setPointedAt] = useState<number>();
  const gestures = useGestures(controls, scale, {
    hover: (event) => setPointedAt(event && scale.x(scale.timeUnder(event))),
    click: (event) => {
      const time = scale.timeUnder(event);
      controls.move(() => reader.placeAt(time));
    },
  });
  const time = pointedAt === undefined ? undefined : scale.time(pointedAt);
  const pointed = data && time !== undefined ? { time, values: valuesAt(data, time) } : undefined;
  return (
    <div class="plot" role="group" aria-label="Plot">
      <div class="toolbar">
        {actor === undefined ? (
          <span class="quiet">There is no attribute to plot.</span>
        ) : (
          <Subject controls={controls} scene={scene} />
        )}
        {attribute !== undefined && <Readout controls={controls} scene={scene} pointed={pointed} />}
      </div>
      <div class="canvas" hidden={!attribute} data-points={data?.[0].length} {...gestures}>
        <div ref={holder} />
        {digest && isFile && data?.[0].length === 0 && (
          <div class="veil">The file has this attribute only close up. Zoom in to see it.</div>
        )}
        {pointed && <div class="needle pointer" style={{ left: pointedAt }} />}
        {scale.shows(view.cursor.time) && <div class="needle" style={{ left: scale.x(view.cursor.time) }} />}
      </div>
    </div>
  );
}
