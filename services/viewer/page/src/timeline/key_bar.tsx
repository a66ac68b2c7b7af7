import type { Controls } from "../controls";
import type { Key } from "../data/documents";
import { termText } from "../data/search";
import { chainOf, isSameKey } from "../data/stretch";
import type { Scene } from "../scene";
import { predictsByTicksAlone } from "../view";
import { keyLabel, keyOutcome } from "../wording";
import { Glyph, LOOKS, MESSAGE_KINDS, type Look } from "./marks";
import { RollbackSign } from "./rollbacks";
import { TickLegend } from "./tick_rows";

const MOST_LINKS = 6;

function Sign({ look }: { look: Look }) {
  return (
    <svg width={15} height={15}>
      <Glyph look={look} x={7.5} y={7.5} size={13} />
    </svg>
  );
}

/** Each client numbers its own keys, so the search leaves out the other clients. */
function searchFor({ number, client }: Key, { reader: { outline } }: Controls): string {
  const own = outline.sources.find(({ name }) => name === client);
  const sides =
    own && outline.sources.length > 2 ? [own, outline.sources[own.server ?? -1] ?? []].flat() : [];
  return [termText("key", number), ...sides.map(({ name }) => termText("source", name))].join(" ");
}

function Chain({ controls, chain, chosen }: { controls: Controls; chain: Key[]; chosen: Key }) {
  const first = Math.max(0, Math.min(chain.indexOf(chosen) - MOST_LINKS + 2, chain.length - MOST_LINKS));
  const outcome = keyOutcome(controls.reader.unit, chosen);
  return (
    <>
      <span class="quiet">{chain.length > 1 ? `chain of ${chain.length}` : "key"}</span>
      {first > 0 && "…"}
      {chain.slice(first, first + MOST_LINKS).map((key) => (
        <>
          <button
            aria-current={key === chosen}
            title={`${keyLabel(key)}: ${key.outcome}`}
            onClick={() => controls.go({ rank: key.rank, time: key.from }, { key })}
          >
            <Sign look={LOOKS[key.outcome]} />
            <span class="clipped">{keyLabel(key)}</span>
          </button>
          {key === chosen && <span class="quiet">{outcome}</span>}
        </>
      ))}
      {first + MOST_LINKS < chain.length && "…"}
      <button
        title="List the events of this key"
        onClick={() => controls.change({ search: searchFor(chosen, controls) })}
      >
        events
      </button>
    </>
  );
}

/** The chosen key's chain, and as much of the timeline's legend as there is then room for. */
export function KeyBar({ controls, scene: { stretch, digest } }: { controls: Controls; scene: Scene }) {
  const { view, reader } = controls;
  const ticksAlone = predictsByTicksAlone(reader.outline);
  if (ticksAlone || digest) {
    return (
      <div class="key-bar">
        <div class="links quiet">
          {digest && `Too many ${ticksAlone ? "ticks" : "keys"} to draw one by one. Zoom in to see them.`}
        </div>
        {ticksAlone ? (
          <TickLegend wide={digest !== undefined} />
        ) : (
          <div class="legend">
            <span class="swatch rejected">rejected, from the top</span>
            <span class="swatch confirmed">confirmed, from the bottom</span>
            <span class="swatch pending">pending, in the middle</span>
          </div>
        )}
      </div>
    );
  }
  const sides =
    view.key && stretch ? [...stretch.keys.values()].filter((key) => isSameKey(key, view.key)) : [];
  const chosen =
    sides.find(({ source, client }) => reader.outline.sources[source]?.name === client) ?? sides[0];
  return (
    <div class="key-bar">
      <div class="links" role="group" aria-label="Chosen key">
        {chosen && stretch && <Chain controls={controls} chain={chainOf(stretch, chosen)} chosen={chosen} />}
      </div>
      <div class="legend">
        {(["confirmed", "rejected", "pending", "neutral"] as const).map((look) => (
          <span>
            <Sign look={look} />
            {look === "neutral" ? "no verdict due" : look}
          </span>
        ))}
        <span>
          <svg width={13} height={15} viewBox="-6.5 -7.5 13 15">
            <RollbackSign />
          </svg>
          rollback
        </span>
        {MESSAGE_KINDS.map((kind) => (
          <span>
            <svg width={22} height={15}>
              <path class={`arrow ${kind}`} d="M0 7.5H21" marker-end={`url(#head-${kind})`} />
            </svg>
            {kind}
          </span>
        ))}
      </div>
    </div>
  );
}
