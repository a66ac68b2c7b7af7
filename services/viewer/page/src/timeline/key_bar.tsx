import type { Key } from "../data/documents";
import { chainOf, isSameKey } from "../data/stretch";
import type { Scene } from "../scene";
import { predictsByTicksAlone, type Controls } from "../view";
import { keyLabel, lasted } from "../wording";
import { Glyph, LOOKS, MESSAGE_KINDS, type Look } from "./marks";
import { TickLegend } from "./tick_rows";

const MOST_LINKS = 5;

function Sign({ look }: { look: Look }) {
  return (
    <svg width={15} height={15}>
      <Glyph look={look} x={7.5} y={7.5} size={13} />
    </svg>
  );
}

function Chain({ controls, chain, chosen }: { controls: Controls; chain: Key[]; chosen: Key }) {
  const first = Math.max(0, chain.indexOf(chosen) - MOST_LINKS + 2);
  return (
    <>
      <span class="quiet">{chain.length > 1 ? `chain of ${chain.length}` : "key"}</span>
      {chain.slice(first, first + MOST_LINKS).map((key) => (
        <button
          aria-current={key === chosen}
          title={key.outcome}
          onClick={() => controls.go({ rank: key.rank, time: key.from }, { key })}
        >
          <Sign look={LOOKS[key.outcome]} />
          {keyLabel(key)}
        </button>
      ))}
      <span class="quiet">
        {chosen.outcome}, {lasted(chosen.to - chosen.from)}
      </span>
    </>
  );
}

/** The chosen key's chain, and the timeline's legend. */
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
