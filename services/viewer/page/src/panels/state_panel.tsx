import { useEffect, useState } from "preact/hooks";
import type { Controls } from "../controls";
import type { Line, PendingKeys, States } from "../data/documents";
import { useLoaded } from "../hooks";
import { moveThroughList } from "../keyboard";
import { comparedSources, followedActor, ownersOf } from "../view";
import { byName, counted, whose } from "../wording";
import { Status } from "./status";

type PlacedLine = Line & { place: number };

interface SideState {
  pending?: PendingKeys;
  actors: Map<string, PlacedLine[]>;
}

interface Pair {
  line: Line;
  sides: (Line | undefined)[];
  /** For each side, whether it may have the line and have left it out. */
  unknown: boolean[];
  differs: boolean;
}

function stateAt(states: States, source: number, rank: number): SideState {
  const state: SideState = { actors: new Map() };
  for (const change of states.changes) {
    if (change.source !== source || change.rank > rank) continue;
    if ("waiting" in change) state.pending = change;
    else
      state.actors.set(
        change.actor,
        change.lines.map((place) => ({ ...(states.lines[place] as Line), place })),
      );
  }
  return state;
}

/** The program has judged this, as it does for the rules. */
function agree(a: PlacedLine, b: PlacedLine | undefined): boolean {
  return a.place === b?.place || Boolean(b && (a.agrees?.includes(b.place) || b.agrees?.includes(a.place)));
}

const KINDS = ["unlisted", "attribute", "effect", "action", "ability", "tag"];
const SIGNS: Record<string, string> = { add: "+", multiply: "×", divide: "÷", override: "=" };

function pairsOf(sides: SideState[], actor: string): Pair[] {
  const idOf = ({ kind, name }: Pick<Line, "kind" | "name">): string => `${KINDS.indexOf(kind)} ${name}`;
  const bySide = sides.map(({ actors }) => new Map(actors.get(actor)?.map((line) => [idOf(line), line])));
  const leads = ({ line, differs }: Pair): number =>
    Number(differs || ["unlisted", "attribute"].includes(line.kind));
  return (
    [...new Map(bySide.flatMap((lines) => [...lines]))]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([id, line]) => {
        const both = bySide.map((lines) => lines.get(id));
        const unknown = bySide.map(
          (lines) => !lines.has(id) && lines.has(idOf({ kind: "unlisted", name: line.kind })),
        );
        return {
          line,
          sides: both,
          unknown,
          differs:
            line.kind !== "unlisted" && both.some((each, side) => !unknown[side] && !agree(line, each)),
        };
      })
      // Attributes keep their places, so that they can be watched while stepping. Differences come next.
      .sort((a, b) => leads(b) - leads(a))
  );
}

function Value({ line }: { line?: Line }) {
  if (!line) return <span class="quiet">–</span>;
  if (line.kind !== "attribute")
    return <span class={line.value.startsWith("predicted") ? "predicted" : ""}>{line.value}</span>;
  const parts = (line.parts ?? []).toSorted((a, b) => Number(a.predicted) - Number(b.predicted));
  const limits = [line.min && `at least ${line.min}`, line.max && `at most ${line.max}`]
    .filter(Boolean)
    .join(", ");
  return (
    <>
      <b title={limits}>{line.value}</b>
      {(parts.length > 0 || line.assumed) && (
        <span class="part">
          base {line.base}
          {line.assumed && " (assumed)"}
        </span>
      )}
      {Boolean(line.more) && <span class="part">{counted(line.more ?? 0, "older effect")}</span>}
      {parts.map(({ op, value, effect, predicted }) => (
        <span class={predicted ? "part predicted" : "part"} title={predicted ? "Predicted" : "The server's"}>
          {op === "add" && value.startsWith("-") ? `−${value.slice(1)}` : `${SIGNS[op]}${value}`} {effect}
          {predicted && " (predicted)"}
        </span>
      ))}
    </>
  );
}

/** An attribute whose base is assumed has only been seen through the effects on it. */
function hasState({ actors }: SideState): boolean {
  return [...actors.values()].some((lines) => lines.some(({ assumed, parts }) => !assumed || parts?.length));
}

interface ActorProps {
  actor: string;
  pairs: Pair[];
  controls: Controls;
  /** Tab stops at its first attribute. */
  isFirst: boolean;
}

function ActorRows({ actor, pairs, controls, isFirst }: ActorProps) {
  const tabStop = isFirst && pairs.find(({ line }) => line.kind === "attribute")?.line.name;
  return (
    <tbody data-actor={actor}>
      <tr class="actor">
        <th colSpan={(pairs[0]?.sides.length ?? 0) + 1}>
          {actor || "No actor"} <span class="quiet">{whose(ownersOf(controls.reader.outline, actor))}</span>
        </th>
      </tr>
      {pairs.map(({ line: { kind, name }, sides, unknown, differs }) => (
        <tr key={`${kind} ${name}`} class={differs ? "differs" : ""} data-field={`${kind} ${name}`}>
          <th title={name}>
            {kind === "attribute" ? (
              <button
                class="link"
                title="Plot it"
                tabIndex={name === tabStop ? 0 : -1}
                onClick={() => controls.change({ actor, attribute: name })}
              >
                {name}
              </button>
            ) : (
              <>
                <span class="quiet">{kind}</span> {name}
              </>
            )}
          </th>
          {sides.map((line, side) => (
            <td>{unknown[side] ? <span class="quiet">not listed</span> : <Value line={line} />}</td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}

export function StatePanel({ controls }: { controls: Controls }) {
  const { reader, view } = controls;
  const { sources } = reader.outline;
  const { rank } = view.cursor;
  const slice = reader.sliceOf(rank);
  const [onlyDifferences, setOnlyDifferences] = useState(false);
  const compared = comparedSources(reader.outline, view).filter((source) => source >= 0);
  const { value, error } = useLoaded(async () => {
    const states = await reader.states(slice);
    return { rank, sides: compared.map((source) => stateAt(states, source, rank)) };
  }, [reader, rank, view.client]);

  useEffect(() => {
    for (const neighbour of [slice - 1, slice + 1]) {
      reader.prefetch("events", neighbour);
      reader.prefetch("states", neighbour);
    }
  }, [reader, slice]);

  const sides = value?.sides ?? [];
  const followed = followedActor(reader.outline, view);
  const own = new Set(
    reader.outline.actors.flatMap(({ name, owners }) => (owners.includes(view.client) ? name : [])),
  );
  const leads = (actor: string): number => (actor === followed ? 2 : Number(own.has(actor)));
  const actors = [...new Set(sides.flatMap((side) => [...side.actors.keys()]))]
    .sort((a, b) => leads(b) - leads(a) || byName(a, b))
    .map((actor) => ({
      actor,
      pairs: pairsOf(sides, actor).filter(
        ({ line, differs }) => differs || !onlyDifferences || sides.length < 2 || line.kind === "unlisted",
      ),
    }))
    .filter(({ pairs }) => pairs.length > 0);
  const differences = actors.flatMap(({ pairs }) => pairs).filter(({ differs }) => differs).length;
  const isCompared = onlyDifferences && sides.length === 2 && sides.every(hasState);
  const pending = sides[0]?.pending;

  return (
    <section class="card state" aria-label="State" data-rank={value?.rank}>
      <div class="toolbar">
        <h2>State</h2>
        <span class="spacer clipped quiet">
          {pending?.waiting
            ? `pending keys: ${pending.waiting > pending.newest.length ? "…, " : ""}${pending.newest.join(", ")}`
            : value && "no pending keys"}
        </span>
        {compared.length === 2 && value && (
          <label>
            <input
              type="checkbox"
              checked={onlyDifferences}
              onChange={() => setOnlyDifferences(!onlyDifferences)}
            />
            differences only <span class="quiet">({sides.some(hasState) ? differences : 0})</span>
          </label>
        )}
      </div>
      <div class="scrolls" onKeyDown={moveThroughList}>
        {actors.length > 0 && sides.some(hasState) ? (
          <table>
            <thead>
              <tr>
                <td />
                {compared.map((source, side) => (
                  <th>
                    {sources[source]?.name}{" "}
                    {sides[side] && !hasState(sides[side]) && <small>no state recorded</small>}
                  </th>
                ))}
              </tr>
            </thead>
            {actors.map((each, place) => (
              <ActorRows key={each.actor} {...each} controls={controls} isFirst={place === 0} />
            ))}
          </table>
        ) : value ? (
          <Status title={isCompared ? "The two sides agree" : "No state has been recorded by this point"} />
        ) : (
          <Status busy={!error} title={error ? "No state to show" : "Replaying"} detail={error} />
        )}
      </div>
    </section>
  );
}
