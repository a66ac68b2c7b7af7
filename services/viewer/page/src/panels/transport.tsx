import type { Controls } from "../controls";
import type { PlacedFinding } from "../data/documents";
import { goToEnd, predictionStride, step, togglePlaying, zoom, type Stride } from "../stepping";
import { clientsOf, comparing } from "../view";
import { dotted, moment } from "../wording";

const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zm6 0h4v12H9z",
  back: "M11 3v10L4 8z",
  on: "M5 3v10l7-5z",
  closer: "M7 3h2v4h4v2H9v4H7V9H3V7h4z",
  further: "M3 7h10v2H3z",
};

function IconButton(props: { icon: keyof typeof ICONS; label: string; keys: string; act: () => void }) {
  return (
    <button
      class={`icon ${props.icon}`}
      aria-label={props.label}
      title={`${props.label} (${props.keys})`}
      onClick={props.act}
    >
      <svg viewBox="0 0 16 16">
        <path d={ICONS[props.icon]} />
      </svg>
    </button>
  );
}

export function Transport({
  controls,
  findings,
  live,
}: {
  controls: Controls;
  findings: PlacedFinding[];
  live: boolean;
}) {
  const { view, event, reader } = controls;
  const strides: [Stride, string, string][] = [
    ["event", "←", "→"],
    ["frame", "Shift ←", "Shift →"],
    [predictionStride(controls), "[", "]"],
    ["finding", "P", "N"],
  ];
  const source = event && reader.outline.sources[event.source];
  const clients = clientsOf(reader.outline);
  return (
    <div class="toolbar">
      <IconButton
        icon={view.playing ? "pause" : "play"}
        label={view.playing ? "Pause" : "Play"}
        keys="Space"
        act={() => togglePlaying(controls)}
      />
      <select
        aria-label="Speed"
        value={view.speed}
        onChange={(change) => controls.change({ speed: Number(change.currentTarget.value) })}
      >
        {[0.05, 0.25, 1, 4].map((speed) => (
          <option value={speed}>{speed}×</option>
        ))}
      </select>
      {clients.length > 1 && (
        <select
          aria-label="Client"
          title="The client that is compared with the server (, and .)"
          value={view.client}
          onChange={(change) => controls.change(comparing(view, change.currentTarget.value))}
        >
          {clients.map(({ name }) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      )}
      {strides.map(([stride, back, on]) => (
        <span class="stepper">
          <IconButton
            icon="back"
            label={`Previous ${stride}`}
            keys={back}
            act={() => step(controls, findings, stride, -1)}
          />
          {stride}
          <IconButton
            icon="on"
            label={`Next ${stride}`}
            keys={on}
            act={() => step(controls, findings, stride, 1)}
          />
        </span>
      ))}
      <output class="spacer clipped" aria-label="Cursor">
        <b>{moment(reader.unit, view.cursor.time)}</b>
        {event &&
          ` ${dotted(`${source?.name} #${event.seq}`, source?.timedBy !== "event" && `frame ${event.frame}`)}`}
      </output>
      {live && (
        <button
          class="live"
          aria-pressed={view.following}
          title="Keep up with the recording (End)"
          onClick={() => goToEnd(controls)}
        >
          Live
        </button>
      )}
      <span class="stepper">
        <IconButton icon="further" label="Zoom out" keys="S" act={() => zoom(controls, 2)} />
        <button onClick={() => controls.show({ from: -1, to: reader.outline.duration * 1.08 - 1 })}>
          all
        </button>
        <IconButton icon="closer" label="Zoom in" keys="W" act={() => zoom(controls, 0.5)} />
      </span>
    </div>
  );
}
