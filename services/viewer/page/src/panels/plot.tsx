import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { isFile } from "../data/feed";
import { seriesOf, seriesOfDigest } from "../data/series";
import { useSize } from "../hooks";
import type { Scene } from "../scene";
import { GUTTER, Scale } from "../timeline/layout";
import type { Controls } from "../view";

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

export function Plot({ controls, scene }: { controls: Controls; scene: Scene }) {
  const { reader, view, change } = controls;
  const { sources } = reader.outline;
  const { stretch, digest, attributes, plotted } = scene;
  const { actor, attribute, sources: sides } = plotted;
  const choices = attributes.get(actor ?? "") ?? [];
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
        data-points={data?.[0].length}
        onClick={(click) => controls.move(() => reader.placeAt(scale.timeUnder(click)))}
      >
        <div ref={holder} />
        {digest && isFile && data?.[0].length === 0 && (
          <div class="veil">The file has this attribute only close up. Zoom in to see it.</div>
        )}
        {scale.shows(view.cursor.time) && <div class="needle" style={{ left: scale.x(view.cursor.time) }} />}
      </div>
    </div>
  );
}
