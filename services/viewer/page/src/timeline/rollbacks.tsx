import type { KeyName, MatchEvent } from "../data/documents";
import { isSameKey, keyId, type Stretch } from "../data/stretch";
import { counted } from "../wording";
import { FOOT, type Lane } from "./lanes";
import type { Scale } from "./layout";

const MOST_NAMED = 8;

/** An arrow that turns back, about the origin. */
export function RollbackSign() {
  return <path class="turn" d="M-4-1.5H2a2.8 2.8 0 0 1 0 5.6H-1M-1.5-4L-4-1.5-1.5 1" />;
}

/** Those that are too near to be told apart share the mark of the first. */
function inMarks(events: MatchEvent[], scale: Scale): Map<number, MatchEvent[]> {
  let mark = -Infinity;
  return Map.groupBy(events, ({ time }) => (mark = scale.x(time) - mark < FOOT ? mark : scale.x(time)));
}

interface Props {
  stretch: Stretch;
  lanes: Lane[];
  scale: Scale;
  chosen?: KeyName;
}

/** At the foot of a lane, wherever its source undid predictions. A click goes to `data-rollback`, a rank. */
export function Rollbacks({ stretch, lanes, scale, chosen }: Props) {
  const undoings = stretch.events.filter(
    ({ fields, time }) => fields.cause === "rollback" && scale.shows(time),
  );
  const isChosen = ({ source, key }: MatchEvent): boolean =>
    isSameKey(stretch.keys.get(keyId(source, key)), chosen);
  // A prediction that held is rolled back too, when the server's copy takes its place.
  const hasHeld = ({ source, key }: MatchEvent): boolean =>
    ["confirmed", "caught up"].includes(stretch.keys.get(keyId(source, key))?.outcome ?? "");
  const marks = lanes.flatMap(({ source, top, height }) => {
    const own = undoings.filter((event) => event.source === source);
    return [...inMarks(own, scale)].map(([x, events]) => (
      <g
        class={`rollback ${chosen && !events.some(isChosen) ? "faint" : ""} ${events.every(hasHeld) ? "held" : ""}`}
        transform={`translate(${x} ${top + height - FOOT / 2 - 1})`}
        data-rollback={(events.find(isChosen) ?? events[0])?.rank}
      >
        <title>
          {[counted(events.length, "rollback"), ...events.slice(0, MOST_NAMED).map(({ text }) => text)].join(
            "\n",
          )}
        </title>
        <circle r={6.5} />
        <RollbackSign />
      </g>
    ));
  });
  return <g>{marks}</g>;
}
