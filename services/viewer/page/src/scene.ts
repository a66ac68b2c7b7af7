import { useEffect, useMemo } from "preact/hooks";
import type { Controls } from "./controls";
import type { Digest } from "./data/documents";
import { range } from "./data/reader";
import { attributesOf, type Plotted } from "./data/series";
import { readStretch, type Stretch } from "./data/stretch";
import { useLoaded } from "./hooks";
import { comparedSources, followedActor, plottedAttribute } from "./view";

/** More than this is too much to draw key by key, or to make anything of. */
const MOST_SLICES_SHOWN = 32;

/** What the timeline and the plot draw: every event of the span, or a digest if the span is too wide. */
export interface Scene {
  stretch?: Stretch;
  digest?: Digest;
  /** Those that can be plotted, by actor. */
  attributes: Map<string, string[]>;
  /** It never depends on the span, so that panning does not change it. */
  plotted: Plotted;
  error?: string;
}

export function useScene({ reader, view }: Controls): Scene {
  const { outline } = reader;
  const [first, last] = [reader.sliceAt(view.span.from - 1e-9), reader.sliceAt(view.span.to)];
  const wide = last - first >= MOST_SLICES_SHOWN;
  const slices = wide ? [] : range(first, last).filter((slice) => reader.has(slice));
  const stretch = useLoaded(
    async () => (wide ? undefined : readStretch(reader, slices)),
    [reader, wide, slices.join()],
  );
  useEffect(() => {
    if (!wide) for (const slice of [first - 1, last + 1]) reader.prefetch("events", slice);
  }, [stretch.value]);

  const attributes = useMemo(() => attributesOf(outline, stretch.value), [outline, stretch.value]);
  const actor = followedActor(outline, view);
  const attribute = plottedAttribute(outline, view);
  const plotted = useMemo(
    () => ({ sources: comparedSources(outline, view), actor, attribute }),
    [outline, view.client, actor, attribute],
  );

  const span = { from: reader.spanOf(first).from, to: reader.spanOf(last).to };
  const digest = useLoaded(
    async () => (wide ? reader.digest(span, actor, attribute) : undefined),
    [reader, wide && `${first} ${last}`, actor, attribute],
  );
  const drawn = wide ? { digest: digest.value } : { stretch: stretch.value };
  return { ...drawn, attributes, plotted, error: stretch.error ?? digest.error };
}
