import type { KeyName, Message, MessageEnd, Outcome } from "../data/documents";
import { clamp } from "../data/reader";
import { isSameKey, keyId, type Stretch } from "../data/stretch";
import type { Lane } from "./lanes";
import { GUTTER, labelWidth, type Bar, type Scale } from "./layout";

export type Look = "confirmed" | "rejected" | "pending" | "neutral";

export const LOOKS: Record<Outcome, Look> = {
  confirmed: "confirmed",
  rejected: "rejected",
  "rejected with its parent": "rejected",
  dropped: "rejected",
  pending: "pending",
  "caught up": "neutral",
  void: "neutral",
  "needed no answer": "neutral",
};

/** A tick in a circle, a cross in a square, a hollow triangle and a diamond, so that colour is never needed. */
export function Glyph({ look, x, y, size = 15 }: { look: Look; x: number; y: number; size?: number }) {
  return (
    <g class={`glyph ${look}`} transform={`translate(${x} ${y}) scale(${Math.max(size, 6) / 15})`}>
      {look === "confirmed" && [<circle r={7} />, <path class="ink" d="M-3.2 0l2.2 2.5 4.2-4.8" />]}
      {look === "rejected" && [
        <rect x={-6.5} y={-6.5} width={13} height={13} />,
        <path class="ink" d="M-3-3l6 6m0-6l-6 6" />,
      ]}
      {look === "pending" && <path class="hollow" d="M-5-6L6 0-5 6z" />}
      {look === "neutral" && <path d="M0-6l6 6-6 6-6-6z" />}
    </g>
  );
}

function BarMark({ bar, scale, focus }: { bar: Bar; scale: Scale; focus: string }) {
  const { key, y, height, label } = bar;
  const look = LOOKS[key.outcome];
  const [left = 0, sign = 0, right = 0] = [bar.left, bar.sign, bar.right].map((x) =>
    clamp(x, GUTTER - 10, scale.width + 10),
  );
  // The chosen bar may have a ring of evidence around its start.
  const inset = focus === "chosen" ? 13 : 5;
  const labelFits = bar.sign - bar.left >= labelWidth(label);
  const tail = sign + (label && !labelFits ? labelWidth(label) + 4 : 8);
  return (
    <g class={`bar ${look} ${focus}`} data-key={keyId(key.source, key.id)}>
      {right > tail && <path class="tail" d={`M${tail} ${y}H${right}m0-3v6`} />}
      <rect class="span" x={left} y={y - height / 2} width={sign - left} height={height} rx={3} />
      <Glyph
        look={look}
        x={look === "pending" ? Math.min(sign, scale.width - 8) : sign}
        y={y}
        size={height}
      />
      {label && (
        <text
          x={
            labelFits
              ? Math.min(Math.max(left + inset, GUTTER + 4), bar.sign - labelWidth(label) + 5)
              : sign + 11
          }
          y={y}
          style={{ fontSize: Math.min(11, height + 0.5) }}
        >
          {label}
        </text>
      )}
    </g>
  );
}

/** Beyond this, arrows hide more than they show, and only the chosen key keeps its own. */
const MOST_ARROWS = 90;

interface Props {
  stretch: Stretch;
  lanes: Lane[];
  bars: Map<string, Bar>;
  scale: Scale;
  /** The chosen key and its relatives. */
  chain: Bar["key"][];
  chosen?: KeyName;
}

export function Marks({ stretch, lanes, bars, scale, chain, chosen }: Props) {
  const focusOf = (key?: Bar["key"]): string =>
    chain.length === 0
      ? ""
      : isSameKey(key, chosen)
        ? "chosen"
        : chain.some((each) => isSameKey(each, key))
          ? ""
          : "faint";
  const focusOfMessage = ({ sent }: Message): string =>
    focusOf(stretch.keys.get(keyId(sent.source, sent.key)));
  const pointOf = ({ source, key, time }: MessageEnd, other: MessageEnd): [number, number] => {
    const [lane, otherLane] = [source, other.source].map((wanted) =>
      lanes.find((each) => each.source === wanted),
    );
    const { y = (lane?.top ?? 0) + (lane?.height ?? 0) / 2, height = 0 } = bars.get(keyId(source, key)) ?? {};
    return [scale.x(time), y + (Math.sign((otherLane?.top ?? 0) - (lane?.top ?? 0)) * height) / 2];
  };
  const inView = stretch.messages.filter(({ sent, received }) => scale.shows(sent.time, received.time));
  const messages =
    inView.length > MOST_ARROWS ? inView.filter((each) => focusOfMessage(each) === "chosen") : inView;
  return (
    <>
      {messages.map((message) => (
        <path
          class={`arrow ${message.kind} ${focusOfMessage(message)}`}
          d={`M${pointOf(message.sent, message.received).join()}L${pointOf(message.received, message.sent).join()}`}
          marker-end={focusOfMessage(message) === "faint" ? undefined : `url(#head-${message.kind})`}
        />
      ))}
      {[...bars.values()].map((bar) => {
        const parent = bars.get(keyId(bar.key.source, bar.key.parent));
        return (
          parent && (
            <path
              class={`chain ${focusOf(bar.key)}`}
              d={`M${parent.left} ${parent.y}h-6V${bar.y}H${bar.left}`}
            />
          )
        );
      })}
      {[...bars].map(([id, bar]) => (
        <BarMark key={id} bar={bar} scale={scale} focus={focusOf(bar.key)} />
      ))}
    </>
  );
}

export const MESSAGE_KINDS: Message["kind"][] = ["request", "verdict", "catch-up", "data"];

export function ArrowHeads() {
  return (
    <defs>
      {MESSAGE_KINDS.map((kind) => (
        <marker
          id={`head-${kind}`}
          class={kind}
          viewBox="0 0 8 8"
          refX={7}
          refY={4}
          markerWidth={7}
          markerHeight={7}
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0.5L8 4 0 7.5z" />
        </marker>
      ))}
    </defs>
  );
}
